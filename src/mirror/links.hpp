#pragma once

#include <string>
#include <vector>

namespace devknowledge::mirror {

/// Whether `name` is one of `prefixes`, or below one. All are resource names.
bool is_within(const std::string& name, const std::vector<std::string>& prefixes);

/// The resource names that the Markdown of page `name` links to, without images and downloads.
/// Relative links start from `uri` if there is one, since a name lacks a folder page's final slash.
std::vector<std::string> linked_names(const std::string& name, const std::string& uri,
                                      const std::string& markdown);

}  // namespace devknowledge::mirror
