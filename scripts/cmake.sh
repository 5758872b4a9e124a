# Sourced by the scripts that use the development build.

export CMAKE_BUILD_PARALLEL_LEVEL="${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}"

# npm_config_nodedir keeps cmake-js from downloading Node's headers.
npm_config_nodedir="${npm_config_nodedir:-$(node -p "path.resolve(process.execPath, '../..')")}"
export npm_config_nodedir

# cmake_build FOLDER CONFIG SANITIZERS TARGET
cmake_build() {
  cmake-js build --log-level error --out "$1" --config "$2" --CDSANITIZE="$3" --target "$4"
}
