// Stands in for libFuzzer: gives the target each file of one folder, and fails if there is none.
#include <filesystem>
#include <fstream>
#include <iterator>
#include <vector>

#include "fuzz.h"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): that is a finding
  twistate::test::demand(argc == 2, "the argument is a folder of inputs");
  int inputs = 0;
  for (const auto& entry : std::filesystem::directory_iterator(argv[1])) {
    std::fprintf(stderr, "%s\n", entry.path().c_str());
    // With no room to spare, so that a sanitizer sees a read past the end.
    std::vector<char> bytes(entry.file_size());
    std::ifstream file(entry.path(), std::ios::binary);
    twistate::test::demand(file.read(bytes.data(), std::ssize(bytes)).good(), "the input opens");
    fuzz({bytes.data(), bytes.size()});
    ++inputs;
  }
  return inputs > 0 ? 0 : 1;
}
