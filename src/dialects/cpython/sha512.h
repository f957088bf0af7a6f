// SHA-512 (FIPS 180-4), which CPython appends to string seeds.
#pragma once

#include <string>
#include <string_view>

namespace twistate::cpython {

// The 64 bytes of the digest.
std::string sha512(std::string_view message);

}  // namespace twistate::cpython
