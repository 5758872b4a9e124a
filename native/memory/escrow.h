#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "memory/block.h"

namespace waterspout::memory {

// Keeps blocks alive while their handles are on the way to one receiver, whatever becomes of the senders.
// Any thread may call any method.
class Escrow {
 public:
  // An id that no escrow has had.
  [[nodiscard]] static int64_t newId();

  // All who open one id get the same escrow, for as long as one of them holds it.
  [[nodiscard]] static std::shared_ptr<Escrow> open(int64_t id);

  // The receiver has come, and will call `abandon` when it goes.
  void admit();

  // The id is usually the block's own. The copies for several receivers all go by the first one's.
  // False unless the receiver is there. With nobody to withdraw or abandon it, a deposit would be lost or would leak.
  [[nodiscard]] bool tryDeposit(int64_t blockId, const std::shared_ptr<Block>& block);

  // Undoes one deposit. Null if there is none of that block.
  std::shared_ptr<Block> withdraw(int64_t blockId);

  // The receiver has gone: lets go of every deposit, and refuses more.
  void abandon();

 private:
  struct Deposits {
    std::shared_ptr<Block> block;
    size_t count = 0;
  };

  std::mutex mutex_;
  std::unordered_map<int64_t, Deposits> deposits_;
  bool hasReceiver_ = false;
};

}  // namespace waterspout::memory
