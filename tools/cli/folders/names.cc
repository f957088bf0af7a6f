#include "folders/names.h"

#include <fnmatch.h>

#include <algorithm>
#include <initializer_list>

namespace twistate::cli {
namespace {

using Words = std::initializer_list<const char*>;

constexpr const char* decimal_digits = "0123456789";
constexpr std::size_t none = std::string::npos;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::string lower(std::string text) {
  for (char& c : text) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return text;
}

std::size_t start_of_name(const std::string& path) { return path.rfind('/') + 1; }
std::string name_of(const std::string& path) { return lower(path.substr(start_of_name(path))); }

bool matches(const std::string& name, Words patterns) {
  return std::ranges::any_of(
      patterns, [&](const char* pattern) { return ::fnmatch(pattern, name.c_str(), 0) == 0; });
}

// "string" has no word "rng" in it, nor "statement" a word "state".
bool has_word(const std::string& name, Words words) {
  return std::ranges::any_of(words, [&](const std::string& word) {
    return matches("_" + name + "_", {("*[!a-z]" + word + "[!a-z]*").c_str()});
  });
}

// Where the number starts in "word7", "word_7", "word-7" or "word=7", if `text` has such.
std::size_t number_after(const std::string& text, std::string_view word) {
  for (std::size_t at = text.find(word); at != none; at = text.find(word, at + 1)) {
    // "writer_0" is not iteration 0.
    if (word == "iter" && at > 0 && text[at - 1] >= 'a' && text[at - 1] <= 'z') continue;
    std::size_t start = at + word.size();
    if (text[start] == '_' || text[start] == '-' || text[start] == '=') ++start;
    if (is_digit(text[start])) return start;
  }
  return none;
}

std::optional<NumberedPath> cut_at(const std::string& path, std::size_t start) {
  const std::size_t end = std::min(path.find_first_not_of(decimal_digits, start), path.size());
  if (end == start || end - start > 9) return std::nullopt;
  return NumberedPath{path.substr(0, start), std::stoull(path.substr(start, end - start)),
                      path.substr(end)};
}

std::string step_label(const std::string& name, bool is_folder) {
  if (matches(name, {"last", "last[._-]*", "latest", "latest[._-]*", "best", "best[._-]*"}))
    return name.substr(0, name.find_first_of("._-"));
  std::string label;
  for (const std::string_view word : {"epoch", "step", "iter", "checkpoint", "ckpt"}) {
    // Files checkpoint_0.pt and checkpoint_1.pt may well be those of two ranks.
    if (!is_folder && word.starts_with('c')) break;
    const std::size_t start = number_after(name, word);
    if (start == none) continue;
    label.append(label.empty() ? "" : " ").append(word).append("-");
    label.append(name, start, name.find_first_not_of(decimal_digits, start) - start);
  }
  return label;
}

}  // namespace

bool is_ignored(const std::string& name) {
  if (matches(name, {".RData", ".Random.seed"})) return false;
  return matches(name, {".*", "*~", "#*#", "*.tmp", "*.temp", "*.part", "*.partial", "*.bak",
                        "*.orig", "tmp-checkpoint-*", "__pycache__", "lost+found"});
}

Prospect prospect_of(const std::string& path) {
  std::string name = name_of(path);
  if (matches(without_numbers(name), {"rng_state.pth", "rng_state_#.pth", "random_states_#.pkl"}))
    return Prospect::certain;
  if (matches(name, {"*.gz", "*.bz2", "*.xz", "*.zst", "*.z"})) name.resize(name.rfind('.'));
  if (matches(name, {"*.py", "*.pyc", "*.ipynb", "*.sh", "*.c", "*.cc", "*.cpp", "*.h", "*.so",
                     "*.md", "*.html", "*.pdf", "*.png", "*.jpg", "*.jpeg", "*.svg", "*.wav",
                     "*.mp4", "*.trace"})) {
    return Prospect::never;
  }
  if (has_word(name, {"rng", "rngs", "prng", "rngstate", "random?state", "random?states", "mt19937",
                      "random.seed"})) {
    return Prospect::possible;
  }
  if (matches(name, {"*.log", "*.out", "*.err", "*.csv", "*.tsv", "*.jsonl", "*.yaml", "*.yml",
                     "*.toml"})) {
    return Prospect::log;
  }
  if (matches(name, {"*.jinja", "*.tar", "*.tgz", "*.arrow", "*.parquet", "*.onnx", "*.gguf",
                     "*.wandb", "*.tfevents.*", "tokenizer*", "vocab.*", "merges.txt",
                     "*.index.json", "trainer_state.json"})) {
    return Prospect::never;
  }
  if (matches(name, {"model*.safetensors", "*_model*.safetensors", "*_model*.bin", "optimizer*",
                     "scheduler*", "scaler.pt", "training_args.bin", "*config.json"})) {
    return Prospect::unlikely;
  }
  const bool is_container =
      matches(name, {"*.pt", "*.pth", "*.ckpt", "*.distcp", "*.pkl", "*.pickle", "*.joblib",
                     "*.npy", "*.npz", "*.safetensors", "*.rds", "*.rdata", "*.rda"});
  const bool is_named_state = has_word(name, {"state", "states"}) &&
                              matches(name, {"*.json", "*.txt", "*.bin", "*.dat", "*.state"});
  return is_container || is_named_state ? Prospect::possible : Prospect::unknown;
}

std::string without_numbers(std::string_view path) {
  std::string pattern;
  for (std::size_t i = 0; i < path.size(); ++i) {
    if (!is_digit(path[i])) {
      pattern += path[i];
    } else if (i == 0 || !is_digit(path[i - 1])) {
      pattern += '#';
    }
  }
  return pattern;
}

Step step_of(const std::string& path) {
  for (std::size_t start = 0, end = 0; end != none; start = end + 1) {
    end = path.find('/', start);
    std::string label = step_label(lower(path.substr(start, end - start)), end != none);
    if (!label.empty()) return {std::move(label), end == none ? "" : path.substr(0, end)};
  }
  return {};
}

bool is_series_shard(const std::string& path) {
  return without_numbers(name_of(path)) == "step-#.try-#.shard-#-of-#.safetensors";
}

bool is_distcp(const std::string& path) { return without_numbers(name_of(path)) == "__#_#.distcp"; }

std::optional<NumberedPath> rank_in(const std::string& path) {
  const std::size_t name = start_of_name(path);
  // A rank writes one file a thread, and always that of the first.
  if (is_distcp(path)) return path.ends_with("_0.distcp") ? cut_at(path, name + 2) : std::nullopt;
  if (prospect_of(path) == Prospect::certain) return last_number_in(path);
  for (std::size_t end = path.size(), start = name;; start = path.rfind('/', end - 1) + 1) {
    const std::size_t at = number_after(lower(path.substr(start, end - start)), "rank");
    if (at != none) return cut_at(path, start + at);
    if (start < 2) return std::nullopt;
    end = start - 1;
  }
}

std::optional<NumberedPath> last_number_in(const std::string& path) {
  const std::size_t name = start_of_name(path);
  // Not the 2 of ".bz2".
  const std::size_t last = path.find_last_of(decimal_digits, path.find(".bz2", name));
  if (last == none || last < name || !step_label(name_of(path), false).empty()) return std::nullopt;
  return cut_at(path, path.find_last_not_of(decimal_digits, last) + 1);
}

std::optional<std::uint64_t> rank_of_stream(const std::string& stream) {
  std::size_t start = number_after(lower(stream), "rank");
  for (std::size_t part = 0, end = 0; start == none && end != none; part = end + 1) {
    end = stream.find('/', part);
    if (without_numbers(stream.substr(part, end - part)) == "#") start = part;
  }
  const std::optional<NumberedPath> cut = start == none ? std::nullopt : cut_at(stream, start);
  return cut ? std::optional(cut->number) : std::nullopt;
}

}  // namespace twistate::cli
