// The option structs. They go through their JSON form, which has the names, defaults and checks.
#include "options.h"

#include "parts.h"
#include "shared.h"
#include "twistate/json.h"

namespace twistate::binding {
namespace {

template <class Record>
nb::object fields_of(const Record& record) {
  return imported("json", "loads")(nlohmann::json(record).dump());
}

template <class Record>
Record from_fields(nb::handle fields, const char* name) {
  const nb::object text = imported("twistate._checkpoints", "dump_json")(fields, name);
  return nlohmann::json::parse(nb::cast<std::string>(text)).get<Record>();
}

template <class Options>
void bind(nb::module_& module, const char* name, const char* doc) {
  auto type = public_class<Options>(module, "twistate", name, doc);
  type.def("__init__", [name](Options* self, const nb::kwargs& fields) {
    new (self) Options(from_fields<Options>(fields, name));
  });
  type.def("to_json", fields_of<Options>, "The fields as a dictionary, to store or pass back.");
  type.def("__repr__", [name](const Options& self) {
    return nb::str("twistate.{}(**{})").format(name, fields_of(self));
  });
  for (const nb::handle field : fields_of(Options{})) {
    const auto key = nb::cast<std::string>(field);
    type.def_prop_ro(key.c_str(), [key](const Options& self) -> nb::object {
      return fields_of(self)[key.c_str()];
    });
  }
  def_equality(type, std::equal_to<>());
}

}  // namespace

nb::object to_python(const BatchPosition& position) { return fields_of(position); }

BatchPosition to_position(nb::handle position) {
  return from_fields<BatchPosition>(position, "position");
}

void bind_options(nb::module_& module) {
  bind<CropOptions>(module, "CropOptions", "Keywords with TensorFlow's names and defaults.");
  bind<BatchOptions>(module, "BatchOptions", "Keywords with Caffe's names and defaults.");
  bind<LogOptions>(module, "LogOptions", "Keywords of y = log_base(scale * x + shift).");
}

}  // namespace twistate::binding
