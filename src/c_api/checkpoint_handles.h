// The handles of c_checkpoint.h.
#pragma once

#include <string>
#include <vector>

#include "twistate/binary_checkpoint.h"
#include "twistate/c_checkpoint.h"

struct twistate_writer {
  twistate::CheckpointWriter writer;
};

struct twistate_reader {
  explicit twistate_reader(const twistate::CheckpointReader& opened)
      : reader(opened), stream_texts(reader.stream_names()) {
    for (const std::string& name : stream_texts) stream_names.push_back(name.c_str());
    for (const auto& array : reader.arrays()) array_names.push_back(array.first.c_str());
  }
  twistate_reader(const twistate_reader&) = delete;
  twistate_reader& operator=(const twistate_reader&) = delete;

  twistate::CheckpointReader reader;
  std::vector<std::string> stream_texts;
  std::vector<const char*> stream_names;
  std::vector<const char*> array_names;
};
