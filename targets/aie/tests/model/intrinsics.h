// The backend's intrinsics, for LLVM IR that runs on the host.
#pragma once

#include <stdlib.h>
#include <string.h>

#include "aie.h"

// Does what the LLVM intrinsic of that name does. Its result and operands are behind pointers.
extern "C" void intrinsic(const char *name, void *out, void *a, void *b, void *c, void *d) {
  auto is = [=](const char *prefix) { return !strncmp(name, prefix, strlen(prefix)); };
  auto words = [](void *at) { return *(v16int32 *)at; };
  auto bytes = [](void *at) { return *(v64uint8 *)at; };
  auto number = [](void *at) { return *(int *)at; };
  auto give = [=](auto value) { memcpy(out, &value, sizeof value); };
  int bits = (int)strtol(name + strcspn(name, "0123456789"), nullptr, 10);
  if (is("vshuffle"))
    give(shuffle(words(a), words(b), number(c)));
  else if (is("vshift"))
    give(shiftx(words(a), words(b), number(c), number(d)));
  else if (is("vsel"))
    give(aie_model::blend(words(a), words(b), bits / 8, bits == 8 ? *(uint64_t *)c : number(c)));
  else if (is("vlt8") && number(c) == 0)
    give(lt(bytes(a), bytes(b)));
  else if (is("veqz8"))
    give(eqz(bytes(a)));
  else if (is("vextract.broadcast"))
    give(aie_model::repeat<v16int32>(words(a), bits / 8, number(b)));
  else if (is("vextract.elem64"))
    give(extract_v2int32(words(a), number(b)));
  else if (is("vbroadcast"))
    give(aie_model::repeat<v16int32>(words(a), bits / 8, 0));
  else if (is("ext.I256"))
    give(extract_v32uint8(bytes(a), number(b)));
  else if (is("unpack") && number(b) == 0)
    strstr(name, ".I4") ? give(unpack(*(v64uint4 *)a)) : give(unpack(*(v32uint8 *)a));
  else if (is("ext."))
    give(extract_v16int32(*(v32int32 *)a, number(b)));
  else if (is("concat.I512"))
    give(concat(*(v8int32 *)a, *(v8int32 *)b));
  else if (is("concat."))
    give(concat(words(a), words(b)));
  else if (is("same"))
    give(words(a));
  else
    __builtin_trap();
}
