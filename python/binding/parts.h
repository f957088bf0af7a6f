// The parts of the extension module, one a source file.
#pragma once

#include <nanobind/nanobind.h>

namespace twistate::binding {

void bind_snapshots(nanobind::module_& module);
void bind_binary_checkpoint(nanobind::module_& module);
void bind_series(nanobind::module_& module);
void bind_trace(nanobind::module_& module);
void bind_engine(nanobind::module_& module);
void bind_options(nanobind::module_& module);
void bind_batches(nanobind::module_& module);
void bind_samplers(nanobind::module_ module);
void bind_pytorch(nanobind::handle module);
void bind_numpy(nanobind::module_ module);
void bind_peer_states(nanobind::module_& module);
void bind_shortcuts(nanobind::module_& module);
void bind_cpython(nanobind::handle module);
void bind_r(nanobind::handle module);

}  // namespace twistate::binding
