// The extension module, twistate._core.
#include "arguments.h"
#include "parts.h"
#include "plain.h"
#include "twistate/kernels.h"
#include "twistate/version.h"

namespace twistate::binding {
namespace {

void translate(const std::exception_ptr& exception, void* /*payload*/) {
  try {
    std::rethrow_exception(exception);
  } catch (const Error& error) {
    const Callable type = record("Error");
    const nb::object code = record("ErrorCode")(static_cast<int>(error.code()));
    PyErr_SetObject(type.object.ptr(), type(code, to_python(error.what())).ptr());
  } catch (const std::length_error&) {
    PyErr_NoMemory();
  } catch (const std::exception&) {
    // Where Python fails to make an object, nanobind throws errors of its own.
    if (PyErr_ExceptionMatches(PyExc_MemoryError) == 0) throw;
  }
}

nb::object describe(const Kernel& kernel) {
  return record("Kernel")(kernel.name, kernel.supported);
}

void bind_kernels(nb::module_& module) {
  module.def(
      "kernels",
      [] {
        nb::list all;
        for (const Kernel& kernel : kernels()) all.append(describe(kernel));
        return all;
      },
      "Every SIMD kernel in this build, best first. All give the same bits.");
  module.def("active_kernel", [] { return describe(active_kernel()); });
  module.def("use_kernel", &use_kernel, "name"_a, "Chooses the kernel for the whole process.");
}

}  // namespace
}  // namespace twistate::binding

NB_MODULE(_core, module) {
  using namespace twistate::binding;
  // Other libraries may keep generators alive past the interpreter's end, which is harmless.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  main_thread = nb::cast<unsigned long>(imported("threading", "main_thread")().attr("ident"));
  imported("os", "register_at_fork").object("after_in_child"_a = nb::cpp_function([] {
                                              main_thread = PyThread_get_thread_ident();
                                            }));

  module.def("version", &twistate::version);
  bind_kernels(module);
  bind_snapshots(module);
  bind_binary_checkpoint(module);
  bind_series(module);
  bind_trace(module);
  bind_engine(module);
  bind_options(module);
  bind_batches(module);
  bind_samplers(module.def_submodule("samplers"));
  bind_pytorch(module.def_submodule("pytorch"));
  bind_numpy(module.def_submodule("numpy"));
  plain::look_up_numpy();
  bind_peer_states(module);
  bind_shortcuts(module);
  bind_cpython(module.def_submodule("cpython"));
  bind_r(module.def_submodule("r"));
}
