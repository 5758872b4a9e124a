{
  "targets": [
    {
      "target_name": "waterspout",
      "sources": [
        "native/binding/addon.cc",
        "native/binding/arguments.cc",
        "native/binding/blocks.cc",
        "native/binding/driver.cc",
        "native/binding/ends.cc",
        "native/binding/listener.cc",
        "native/binding/loop_object.cc",
        "native/binding/loop_poll.cc",
        "native/binding/loop_signal.cc",
        "native/binding/presence.cc",
        "native/binding/pump.cc",
        "native/binding/waiter.cc",
        "native/memory/block.cc",
        "native/memory/escrow.cc",
        "native/memory/spares.cc",
        "native/ring/doorbell.cc",
        "native/ring/end.cc",
        "native/ring/fence.cc",
        "native/ring/ring.cc",
        "native/ring/waiter.cc",
        "native/transport/connection.cc",
        "native/transport/heartbeat_thread.cc",
        "native/transport/inbox.cc",
        "native/transport/incoming_lane.cc",
        "native/transport/io_thread.cc",
        "native/transport/outbox.cc",
        "native/transport/pump.cc",
        "native/transport/registration.cc",
        "native/transport/socket.cc",
        "native/transport/stream.cc",
        "native/transport/tls.cc"
      ],
      "defines": [
        "NAPI_VERSION=9",
        "NODE_ADDON_API_CPP_EXCEPTIONS",
        "NODE_ADDON_API_CPP_EXCEPTIONS_ALL",
        "NODE_ADDON_API_DISABLE_DEPRECATED",
        "NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS"
      ],
      "include_dirs": ["native", "<!(node -p \"require('node-addon-api').include_dir\")"],
      "cflags_cc!": ["-fno-exceptions", "-std=gnu++20"],
      "cflags_cc": ["-std=c++23", "-fvisibility=hidden"],
      "conditions": [
        ["OS=='linux'", { "ldflags": ["-Wl,-z,nodelete", "-Wl,--as-needed"] }],
        [
          "OS=='linux' and '/' in '<!(${CXX:-g++} -print-file-name=libstdc++.a)'",
          { "ldflags": ["-static-libstdc++", "-Wl,--exclude-libs,ALL", "-Wl,-Bsymbolic", "-Wl,--gc-sections"] }
        ]
      ],
      "xcode_settings": {
        "CLANG_CXX_LANGUAGE_STANDARD": "c++23",
        "GCC_ENABLE_CPP_EXCEPTIONS": "YES",
        "GCC_SYMBOLS_PRIVATE_EXTERN": "YES"
      }
    }
  ]
}
