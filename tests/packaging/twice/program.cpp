#include <devknowledge/testing/fake_service.hpp>

int main() { return devknowledge::testing::FakeService().names().empty() ? 1 : 0; }
