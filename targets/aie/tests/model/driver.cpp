// Runs each case on the slots that standard input holds, and writes the slots back. A slot has room
// for one source or result. "cases.h" defines CASES: functions that take the slots.
#include <stdio.h>

#include "intrinsics.h"

struct alignas(256) Slot {
  uint8_t bytes[SLOT_BYTES];
};

// Converts to whatever a C++ function takes: a value, a reference or an array.
template <class T> struct Argument {
  static T from(Slot &slot) { return *(T *)&slot; }
};
template <class T> struct Argument<T &> {
  static T &from(Slot &slot) { return *(T *)&slot; }
};
template <class T> struct Argument<T *> {
  static T *from(Slot &slot) { return (T *)&slot; }
};

template <class Result, class... Parameters> struct Call {
  Call(Result (*function)(Parameters...), Slot *slots, Parameters... arguments) {
    if constexpr (__is_same(Result, void))
      function(arguments...);
    else
      *(Result *)slots = function(arguments...);
  }
};

template <class Result, class... Parameters>
void call(Result (*function)(Parameters...), Slot *slots) {
  Slot *after = slots + sizeof...(Parameters);
  // Braces evaluate the arguments in order.
  Call<Result, Parameters...>{function, after, Argument<Parameters>::from(*slots++)...};
}

#include "cases.h"

int main() {
  static Slot slots[SLOTS];
  for (auto run : CASES) {
    if (fread(slots, sizeof slots, 1, stdin) != 1) return 1;
    run(slots);
    fwrite(slots, sizeof slots, 1, stdout);
  }
}
