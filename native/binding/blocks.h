#pragma once

#include <napi.h>

namespace waterspout::binding {

// Exports what src/link/block-types.ts describes. It takes the environment's instance data.
void exportBlocks(Napi::Env env, Napi::Object exports);

}  // namespace waterspout::binding
