#include <future>
#include <iostream>
#include <string>

std::string first();
std::string second();

int main() {
  auto other = std::async(std::launch::async, second);
  const std::string uri = first();
  if (other.get() == uri) std::cout << "Both found " << uri << '\n';
}
