"""Offers a library of the system under the names that its ConanCenter recipe has."""

import os
import subprocess

from conan import ConanFile
from conan.tools.files import save
from conan.tools.gnu import PkgConfig

# package: (pkg-config module, CMake package, CMake target, component)
LIBRARIES = {
    "cli11": ("CLI11", "CLI11", "CLI11::CLI11", None),
    "cpp-httplib": ("cpp-httplib", "httplib", "httplib::httplib", None),
    "grpc": ("grpc++", "gRPC", "gRPC::grpc++", "grpc++"),
    "hiredis": ("hiredis", "hiredis", "hiredis::hiredis", "hiredislib"),
    "libcurl": ("libcurl", "CURL", "CURL::libcurl", "curl"),
    "md4c": ("md4c", "md4c", "md4c::md4c", "_md4c"),
    "nlohmann_json": ("nlohmann_json", "nlohmann_json", "nlohmann_json::nlohmann_json", None),
    "openssl": ("libcrypto", "OpenSSL", "OpenSSL::Crypto", "crypto"),
    "protobuf": ("protobuf", "protobuf", "protobuf::libprotobuf", "libprotobuf"),
    "simdjson": ("simdjson", "simdjson", "simdjson::simdjson", None),
    "sqlite3": ("sqlite3", "SQLite3", "SQLite::SQLite3", "sqlite"),
}

PROTOC = """
if(NOT TARGET protobuf::protoc)
  add_executable(protobuf::protoc IMPORTED)
  set_target_properties(protobuf::protoc PROPERTIES IMPORTED_LOCATION /usr/bin/protoc)
endif()
"""


class StandIn(ConanFile):
    package_type = "static-library"
    options = {"enable_fts5": [True, False]}  # Only sqlite3's is read.
    default_options = {"enable_fts5": False}

    def set_version(self):
        module = LIBRARIES[self.name][0]
        self.version = subprocess.check_output(["pkg-config", "--modversion", module], text=True).strip()

    def configure(self):
        if self.name in ["cli11", "nlohmann_json"]:
            self.package_type = "header-library"

    def package(self):
        if self.name == "protobuf":
            save(self, os.path.join(self.package_folder, "protoc.cmake"), PROTOC)

    def package_info(self):
        module, cmake_package, target, component = LIBRARIES[self.name]
        self.cpp_info.set_property("cmake_file_name", cmake_package)
        if self.name == "protobuf":
            self.cpp_info.set_property("cmake_build_modules", ["protoc.cmake"])
        library = self.cpp_info.components[component] if component else self.cpp_info
        library.set_property("cmake_target_name", target)
        PkgConfig(self, module).fill_cpp_info(library, is_system=True)
