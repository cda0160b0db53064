"""Runs a static program under Bochs from its symbol `emulated`, and prints bytes from `results`.

Usage: emulate.py PROGRAM BYTES
"""

import subprocess
import sys
from pathlib import Path

import bochscpu
import bochscpu.cpu
import bochscpu.memory

PAGE = 4096
LOADED_AT = 0x400000
STACK_BYTES = 1 << 17
PAGE_TABLES = 0x100000
PHYSICAL = 1 << 28
WRITABLE = 1


def segment(selector, attributes):
    flat = bochscpu.Segment()
    flat.base, flat.limit = 0, 0xFFFFFFFF
    flat.selector, flat.attr, flat.present = selector, attributes, True
    return flat


def load(program, tables):
    """Maps the program and a stack after it, and gives the stack's top."""
    sections = ["-j", ".text", "-j", ".rodata", "-j", ".data"]
    subprocess.run(["objcopy", "-O", "binary", *sections, program, "image"], check=True)
    image, names = Path("image").read_bytes(), symbols(program)
    start = names["_start"]
    top = names["_end"] // PAGE * PAGE + STACK_BYTES
    for page in range(LOADED_AT, top, PAGE):
        bochscpu.memory.page_insert(PHYSICAL + page, bochscpu.memory.allocate_host_page())
        tables.insert(page, PHYSICAL + page, WRITABLE)
    for host, guest in tables.commit(PAGE_TABLES):
        bochscpu.memory.page_insert(guest, host)
    for offset in range(0, len(image), PAGE):
        part = bytearray(image[offset : offset + PAGE])
        bochscpu.memory.virt_write(PAGE_TABLES, start + offset, part)
    return top


def symbols(program):
    lines = subprocess.check_output(["nm", program], text=True).splitlines()
    return {line.split()[2]: int(line.split()[0], 16) for line in lines}


def main():
    program, count = sys.argv[1], int(sys.argv[2])
    session, state, names = bochscpu.Session(), bochscpu.State(), symbols(program)
    bochscpu.cpu.set_long_mode(state)
    # It frees the pages of the tables when it is dropped, so it must outlive the run.
    tables = bochscpu.memory.PageMapLevel4Table()
    state.rsp, state.rip, state.cr3 = load(program, tables) - 64, names["emulated"], PAGE_TABLES
    # The system has turned on SSE's state, XSAVE, and every register up to AVX-512's.
    state.cr4 |= 1 << 9 | 1 << 18
    state.xcr0, state.mxcsr = 0xE7, 0x1F80
    state.cs = segment(0x33, 0x22FB)
    state.ss = state.ds = state.es = state.fs = state.gs = segment(0x2B, 0xCF3)
    session.cpu.state = state
    # In user mode, the `hlt` that ends the program is a fault.
    on_fault = bochscpu.Hook()
    on_fault.exception = lambda *_: session.stop()
    session.run([on_fault])
    for address in range(names["results"], names["results"] + count, 64):
        sys.stdout.buffer.write(bytes(bochscpu.memory.virt_read(PAGE_TABLES, address, 64)))


main()
