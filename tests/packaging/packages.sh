# The archive and the .deb each hold the headers and a tool that runs.
source "$SOURCE/tests/packaging/common.sh"
needs dpkg-shlibdeps

cpack --config "$BUILD/CPackConfig.cmake" -G 'TGZ;DEB' -B "$work"
mkdir archive
tar -xzf devknowledge-*.tar.gz -C archive --strip-components=1
dpkg-deb --extract devknowledge_*.deb deb
prints 'libcurl' dpkg-deb --field devknowledge_*.deb Depends

for prefix in archive deb/usr; do
  [[ -f $prefix/include/devknowledge/devknowledge.hpp ]] || fail "$prefix has no headers"
  prints 'https://' "$1" "$prefix/bin/devknowledge" search "create a bucket"
done
