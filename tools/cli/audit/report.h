// What audit says.
#pragma once

#include <string>

#include "audit/survey.h"
#include "twistate/compare.h"

namespace twistate::cli {

bool is_clean(const Survey& survey, const Audit& found);
std::string report_text(const Survey& survey, const Audit& found);
std::string report_json(const Survey& survey, const Audit& found);

}  // namespace twistate::cli
