// Which files the values of a draw, or a report, may take the place of.
#pragma once

#include <string>

namespace twistate::cli {

// -o is easily typed for --save. An earlier result may be any bytes, so the unreadable may go,
// unless it starts as another kind of file.
bool is_more_than_a_result(const std::string& path);

}  // namespace twistate::cli
