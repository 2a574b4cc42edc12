"""The Conan 2 recipe. It packages the checkout that it lies in: see docs/installing.md."""

import os
import re

from conan import ConanFile
from conan.errors import ConanInvalidConfiguration
from conan.tools.build import check_min_cppstd
from conan.tools.cmake import CMake, CMakeDeps, CMakeToolchain, cmake_layout
from conan.tools.files import copy, load, rmdir

required_conan_version = ">=2.1"

# Each optional part, and the CMake option that switches it, without its prefix DEVKNOWLEDGE_.
SWITCHES = {
    "simdjson": "WITH_SIMDJSON",
    "openssl": "WITH_OPENSSL",
    "testing": "BUILD_TESTING",
    "http_server": "WITH_HTTP_SERVER",
    "grpc": "BUILD_GRPC",
    "sqlite": "BUILD_SQLITE",
    "redis": "BUILD_REDIS",
    "markdown": "BUILD_MARKDOWN",
    "mirror": "BUILD_MIRROR",
    "fts5": "WITH_FTS5",
    "otel": "BUILD_OTEL",
    "tool": "BUILD_TOOL",
}

# The parts that a part cannot be built without.
IMPLIED = {
    "http_server": ["testing"],
    "mirror": ["markdown"],
    "fts5": ["mirror", "markdown"],
    "tool": ["testing", "mirror", "markdown"],
}

# The library that a part goes into, where it has none of its own.
BUILT_INTO = {"simdjson": "core", "openssl": "core", "http_server": "testing", "fts5": "mirror"}

# What each part links: our other libraries, and ConanCenter's as package::component.
LINKS = {
    "core": ["libcurl::libcurl", "nlohmann_json::nlohmann_json"],
    "simdjson": ["simdjson::simdjson"],
    "openssl": ["openssl::crypto"],
    "testing": ["core"],
    "http_server": ["cpp-httplib::cpp-httplib", "libcurl::libcurl"],
    "grpc": ["core", "grpc::grpc++", "protobuf::libprotobuf"],
    "sqlite": ["core", "sqlite3::sqlite3"],
    "redis": ["core", "hiredis::hiredis", "libcurl::libcurl"],
    "markdown": ["core", "md4c::md4c"],
    "mirror": ["markdown", "libcurl::libcurl"],
    "fts5": ["sqlite3::sqlite3"],
    "otel": ["core", "opentelemetry-cpp::api"],
    "tool": ["cli11::cli11"],
}

# gRPC and OpenTelemetry come first, as they narrow the choice of several others.
VERSIONS = {
    "grpc": ">=1.51 <2",
    "opentelemetry-cpp": ">=1.13 <2",
    "cli11": ">=2.1 <3",
    "cpp-httplib": ">=0.11.4 <1",
    "hiredis": ">=0.14 <2",
    "libcurl": ">=7.81 <9",
    "md4c": ">=0.4.8 <1",
    "nlohmann_json": ">=3.10 <4",
    "openssl": ">=1.1.1 <4",
    "protobuf": ">=3.21 <7",
    "simdjson": ">=3 <5",
    "sqlite3": ">=3.24 <4",
}


class Devknowledge(ConanFile):
    name = "devknowledge"
    description = "C++ client for Google's Developer Knowledge API"
    license = "Apache-2.0"
    package_type = "library"
    settings = "os", "arch", "compiler", "build_type"
    options = {name: [True, False] for name in ["shared", *SWITCHES]}
    default_options = {name: False for name in options}

    @property
    def _checkout(self):
        return os.path.join(self.recipe_folder, "..", "..")

    @property
    def _parts(self):
        """The core, the parts that were asked for, and those that they imply."""
        chosen = [part for part in SWITCHES if self.options.get_safe(part)]
        implied = [other for part in chosen for other in IMPLIED.get(part, [])]
        return sorted({"core", *chosen, *implied})

    @property
    def _packages(self):
        linked = {link.split("::")[0] for part in self._parts for link in LINKS[part]}
        return [package for package in VERSIONS if package in linked]

    def set_version(self):
        header = load(self, os.path.join(self._checkout, "include", "devknowledge", "version.hpp"))
        self.version = re.search(r'version = "(.+)"', header).group(1)

    def export_sources(self):
        for pattern in ["CMakeLists.txt", "LICENSE", "cmake/*", "include/*", "src/*"]:
            copy(self, pattern, self._checkout, self.export_sources_folder,
                 excludes=["build", "cmake/conan", "cmake/vcpkg"])

    def configure(self):
        if self.options.fts5:
            self.options["sqlite3"].enable_fts5 = True

    def layout(self):
        cmake_layout(self)

    def requirements(self):
        for package in self._packages:
            self.requires(f"{package}/[{VERSIONS[package]}]")

    def build_requirements(self):
        if self.options.grpc:
            self.tool_requires("protobuf/<host_version>")

    def validate(self):
        check_min_cppstd(self, 20)
        if self.options.redis and self.settings.os == "Windows":
            raise ConanInvalidConfiguration("The Redis store does not work on Windows.")
        if self.options.fts5 and not self.dependencies["sqlite3"].options.enable_fts5:
            raise ConanInvalidConfiguration("The option fts5 needs sqlite3/*:enable_fts5=True.")

    def generate(self):
        toolchain = CMakeToolchain(self)
        variables = toolchain.cache_variables
        for part, switch in SWITCHES.items():
            variables[f"DEVKNOWLEDGE_{switch}"] = "ON" if part in self._parts else "OFF"
        variables["DEVKNOWLEDGE_BUILD_TESTS"] = "OFF"
        variables["DEVKNOWLEDGE_BUILD_EXAMPLES"] = "OFF"
        variables["CMAKE_REQUIRE_FIND_PACKAGE_nlohmann_json"] = "ON"
        toolchain.generate()

        # Conan's files would refuse OpenSSL 3 when asked for 1.1.1 or later, and libcurl 8 likewise.
        # CMake would then look for the system's.
        dependencies = CMakeDeps(self)
        for package in self._packages:
            dependencies.set_property(package, "cmake_config_version_compat", "AnyNewerVersion")
        dependencies.generate()

    def build(self):
        cmake = CMake(self)
        cmake.configure()
        cmake.build()

    def package(self):
        CMake(self).install()
        copy(self, "LICENSE", self.source_folder, os.path.join(self.package_folder, "licenses"))
        # Conan writes its own CMake and pkg-config files, from package_info().
        for folder in ["lib/cmake", "lib/pkgconfig", "share"]:
            rmdir(self, os.path.join(self.package_folder, folder))

    def package_info(self):
        # The usual name of this target belongs to the core.
        self.cpp_info.set_property("cmake_target_name", "devknowledge::all")
        self.cpp_info.set_property("pkg_config_name", "devknowledge-all")
        components = self.cpp_info.components
        for part in self._parts:
            components[BUILT_INTO.get(part, part)].requires += LINKS[part]
        for name, component in components.items():
            if name not in ["core", "tool"]:
                component.libs = [f"devknowledge_{name}"]

        core = components["core"]
        core.libs = ["devknowledge"]
        core.set_property("cmake_target_name", "devknowledge::devknowledge")
        core.set_property("pkg_config_name", "devknowledge")
        if self.settings.os == "Windows":
            core.system_libs = ["ws2_32"]
        elif self.settings.os in ["Linux", "FreeBSD"]:
            core.system_libs = ["m", "pthread"]
