//! Runs AIE assembly from its text. Like the hardware it never waits; unlike it, it panics on a
//! value read too early, a slot or a port used twice, an operand that an instruction cannot encode,
//! or an access to stack that the function has not reserved.

use std::collections::{HashMap, HashSet};

use lanewright_ir::Target;
use lanewright_targets::aie::{AIE2, shuffle_modes};

use super::ports::ports;

/// Where `sp` starts. The results and the sources lie far below it.
const STACK: i32 = 3 << 24;

/// What the vector instructions do, for the Loom interpreter too.
pub fn permute(target: Target, mnemonic: &str, args: &[Vec<u8>]) -> Vec<u8> {
    let (name, suffix) = mnemonic.split_once('.').unwrap_or((mnemonic, ""));
    let width = suffix.rsplit(['d', '.']).next().unwrap().parse::<usize>().unwrap_or(0) / 8;
    let number = |at: usize| args[at].iter().rev().fold(0, |sum, &it| sum << 8 | usize::from(it));
    let bytes = |byte: &dyn Fn(usize) -> u8| (0..64).map(byte).collect::<Vec<u8>>();
    let bits = |bit: &dyn Fn(usize) -> bool| {
        (0..64).map(|lane| u64::from(bit(lane)) << lane).sum::<u64>().to_le_bytes().to_vec()
    };
    let shuffle = |both: Vec<u8>, mode: usize| {
        shuffle_modes(target)[mode].bytes.map(|from| both[usize::from(from)]).to_vec()
    };
    let spread = || bytes(&|at| args[0][number(1) * width + at % width]);
    match name {
        "vmov" => args[0].clone(),
        "vshuffle" => shuffle(args[..2].concat(), number(2)),
        "vshift" if suffix == "align" => {
            assert!(target == AIE2 && (1..=4).contains(&number(1)));
            [&args[0][2 << number(1)..][..64 - number(3)], &args[2][..number(3)]].concat()
        }
        "vpush" if suffix.starts_with("hi") => [&args[0][width..], &args[1][..width]].concat(),
        "vpush" => [&args[0][..width], &args[1][..64 - width]].concat(),
        "vshift" if number(2) < 64 => args[..2].concat()[number(2)..][..64].to_vec(),
        // Nobody has confirmed what other amounts give.
        "vshift" => vec![0xee; 64],
        "vinsert" => {
            bytes(&|at| if at / width == number(1) { args[2][at % width] } else { args[0][at] })
        }
        "vsel" => bytes(&|at| args[number(2) >> (at / width) & 1][at]),
        "vextbcst" => spread(),
        "vextbcstshfl" => shuffle([spread(), vec![0xee; 64]].concat(), number(2)),
        "vbcst" => bytes(&|at| args[0][at % width]),
        "vsub" => bytes(&|at| args[0][at].wrapping_sub(args[1][at])),
        "vlt" => bits(&|at| args[0][at] < args[1][at]),
        "veqz" => bits(&|at| args[0][at] == 0),
        _ => panic!("unknown instruction {mnemonic}"),
    }
}

/// What the scalar instructions do, or `None` for any other.
pub fn arithmetic(mnemonic: &str, args: &[Vec<u8>]) -> Option<Vec<u8>> {
    let operation: fn(u32, u32) -> u32 = match mnemonic {
        "add" => u32::wrapping_add,
        "or" => |a, b| a | b,
        "and" => |a, b| a & b,
        "lshl" => |a, b| if b < 32 { a << b } else { a >> b.wrapping_neg() },
        "geu" => |a, b| (a >= b).into(),
        "ltu" => |a, b| (a < b).into(),
        "eqz" => |a, _| (a == 0).into(),
        "nez" => |a, _| (a != 0).into(),
        _ => return None,
    };
    let [a, b] = [0, args.len() - 1].map(|at| word(&args[at]).cast_unsigned());
    Some(operation(a, b).to_le_bytes().into())
}

/// A scalar register, or 256 bits of a wider one.
#[derive(Clone)]
struct Cell {
    bytes: Vec<u8>,
    bypassed: usize,
    landed: usize,
}

pub struct Machine {
    target: Target,
    cells: HashMap<String, Cell>,
    memory: HashMap<i32, u8>,
    pub cycle: usize,
    /// The cycle in which a `vunpack` last reads each register.
    late_reads: HashMap<String, usize>,
    booked_ports: HashSet<(usize, &'static str)>,
    /// How far `sp` has ever risen.
    pub stack_bytes: u32,
    /// The size of the function that it ran.
    pub bytes: u32,
    /// Without any, a lane that has an immediate form must take it.
    pub has_parameters: bool,
    /// Whether the program writes only one word of some predicate. The other may then hold anything.
    pub has_half_predicates: bool,
}

fn split_name(register: &str) -> (&str, u32) {
    let file = register.trim_end_matches(|letter: char| letter.is_ascii_digit());
    (file, register[file.len()..].parse().unwrap_or(0))
}

fn word(bytes: &[u8]) -> i32 {
    i32::from_le_bytes(bytes.try_into().unwrap())
}

impl Machine {
    /// Only the pointers and the callee-saved registers start with a value.
    pub fn new(target: Target) -> Self {
        let (cells, memory) = Default::default();
        let mut machine = Self {
            target,
            cells,
            memory,
            cycle: 0,
            late_reads: HashMap::new(),
            booked_ports: HashSet::new(),
            stack_bytes: 0,
            bytes: 0,
            has_parameters: false,
            has_half_predicates: false,
        };
        for (name, address) in [("p0", 1i32 << 24), ("p1", 2 << 24), ("sp", STACK)] {
            machine.set(name, &address.to_le_bytes());
        }
        for number in machine.callee_saved() {
            machine.set(&format!("r{number}"), &[number, 0xca, 0x11, 0xee]);
        }
        machine
    }

    fn callee_saved(&self) -> std::ops::Range<u8> {
        if self.target == AIE2 { 16..24 } else { 8..16 }
    }

    fn cell_names(&self, register: &str) -> Vec<String> {
        if let Some((high, low)) = register.split_once(':') {
            let first = split_name(low).1;
            assert!(first.is_multiple_of(2) && high == format!("r{}", first + 1), "{register}");
            return vec![low.to_owned(), high.to_owned()];
        }
        let (file, number) = split_name(register);
        let halves =
            |prefix: String| ["l", "h"].map(|half| format!("{prefix}{half}{number}")).into();
        match (file, number, self.target == AIE2) {
            ("x", ..12, _) => halves("w".into()),
            ("bml" | "bmh", ..8, true) | ("bmll" | "bmlh" | "bmhl" | "bmhh", ..4, false) => {
                halves(file.replace('b', "a"))
            }
            ("r", ..32, _)
            | ("p", ..6, _)
            | ("dj", ..8, _)
            | ("s", ..4, _)
            | ("crUnpackSign", 0, true)
            | ("crunpacksize", 0, false)
            | ("m" | "sp", 0, _) => {
                vec![register.to_owned()]
            }
            ("wl" | "wh", ..12, _) | ("amll" | "amlh" | "amhl" | "amhh", _, true) => {
                vec![register.to_owned()]
            }
            _ => panic!("no register {register}"),
        }
    }

    fn size(&self, register: &str) -> usize {
        let cell_size = if register.starts_with(['x', 'w', 'a', 'b']) { 32 } else { 4 };
        self.cell_names(register).len() * cell_size
    }

    fn read(&self, operand: &str, bypass: bool) -> Vec<u8> {
        if let Some(immediate) = operand.strip_prefix('#') {
            return immediate.parse::<i32>().unwrap().to_le_bytes().to_vec();
        }
        let cell = |name: String| {
            if self.has_half_predicates && !self.cells.contains_key(&name) && name.starts_with('r')
            {
                return vec![0xa5; 4];
            }
            let cell = self.cells.get(&name).unwrap_or_else(|| panic!("{name} has no value"));
            let ready = if bypass { cell.bypassed } else { cell.landed };
            assert!(ready <= self.cycle, "{name} is read in cycle {}, too early", self.cycle);
            cell.bytes.clone()
        };
        self.cell_names(operand).into_iter().flat_map(cell).collect()
    }

    fn write(&mut self, register: &str, bytes: &[u8], latency: usize) {
        assert_eq!(bytes.len(), self.size(register), "{register}");
        let (names, landed) = (self.cell_names(register), self.cycle + latency);
        let bypassed = if latency == 2 && register.starts_with('x') { landed - 1 } else { landed };
        for (name, part) in names.iter().zip(bytes.chunks(bytes.len() / names.len())) {
            assert!(
                self.late_reads.get(name).is_none_or(|&read| read < landed),
                "{name} changes before vunpack reads it"
            );
            let old =
                self.cells.insert(name.clone(), Cell { bytes: part.into(), bypassed, landed });
            assert!(old.is_none_or(|old| old.landed < landed), "writes of {name} cross");
        }
    }

    fn address(&self, operand: &str, size: usize) -> std::ops::Range<i32> {
        let (pointer, offset) = operand.trim_matches(['[', ']']).split_once(", ").unwrap();
        let start = word(&self.read(pointer, false)) + word(&self.read(offset, false));
        assert_eq!(start % size as i32, 0, "{operand} is misaligned");
        if start >= STACK - (1 << 23) {
            let top = word(&self.read("sp", false));
            assert!(STACK <= start && start + size as i32 <= top, "{operand} is outside the frame");
        }
        start..start + size as i32
    }

    fn encodable(&self, operand: &str, size: usize) -> std::ops::Range<i32> {
        if operand.contains("dj") {
            return self.address(operand, size);
        }
        let offset: i32 = operand.split(['#', ']']).nth(1).unwrap().parse().unwrap();
        let reach = if self.target == AIE2 { 32 } else { 8 } * size as i32;
        assert!((-reach..reach).contains(&offset) && offset % size as i32 == 0, "{operand}");
        self.address(operand, size)
    }

    /// Puts a source in a register or at an address.
    pub fn set(&mut self, place: &str, bytes: &[u8]) {
        if place.starts_with('[') {
            self.memory.extend((self.address(place, 1).start..).zip(bytes.iter().copied()));
        } else {
            self.write(place, bytes, 0);
        }
    }

    /// A result of that size, once the function has returned.
    pub fn get(&mut self, place: &str, size: usize) -> Vec<u8> {
        if !place.starts_with('[') {
            return self.read(place, false);
        }
        self.cells.get_mut("p0").unwrap().bytes = (1i32 << 24).to_le_bytes().into();
        self.address(place, size).map(|at| self.memory[&at]).collect()
    }

    /// How many bytes of the results' area have been written.
    pub fn stored(&self) -> usize {
        self.memory.keys().filter(|&&at| (1 << 23..3 << 23).contains(&at)).count()
    }

    /// Runs a function's labels and bundles, and checks that it returns cleanly.
    pub fn run(&mut self, lines: &[&str]) {
        let (mut labels, mut bundles) = (HashMap::new(), Vec::new());
        for line in lines {
            match line.strip_suffix(':') {
                Some(label) => assert_eq!(labels.insert(label, bundles.len()), None),
                None => bundles.push(*line),
            }
        }
        self.bytes = bundles.iter().map(|bundle| self.bundle_bytes(bundle)).sum();
        // A jump in flight: the cycle of its last delay slot, and where it goes if it is taken.
        let (mut next, mut jump) = (0, None::<(usize, Option<usize>)>);
        while next < bundles.len() {
            let bundle = bundles[next];
            assert_eq!(bundle.contains("ret lr"), next + 6 == bundles.len(), "{bundle}");
            assert!(jump.is_none() || !bundle.contains("jnz") && !bundle.contains("ret lr"));
            if let Some((_, operands)) = bundle.split_once("jnz ") {
                let (counter, label) = operands.split_once(", #").unwrap();
                let is_taken = word(&self.read(counter, false)) != 0;
                jump = Some((self.cycle + 5, is_taken.then(|| labels[label])));
            }
            self.issue(bundle);
            let landing = jump.take_if(|(last_slot, _)| *last_slot == self.cycle);
            next = landing.and_then(|(_, to)| to).unwrap_or(next + 1);
            self.cycle += 1;
        }
        assert!(self.cells.values().all(|cell| cell.landed <= self.cycle), "a result is in flight");
        assert_eq!(word(&self.read("sp", false)), STACK, "the frame is not given back");
        for number in self.callee_saved() {
            assert_eq!(self.read(&format!("r{number}"), false), [number, 0xca, 0x11, 0xee]);
        }
    }

    fn issue(&mut self, bundle: &str) {
        let (mut writes, mut stores) = (Vec::new(), Vec::new());
        for instruction in bundle.split("; ").filter(|&it| it != "nop") {
            let (mnemonic, rest) = instruction.split_once(' ').unwrap();
            let (first, rest) = rest.split_once(", ").unwrap_or((rest, ""));
            self.check_operands(mnemonic, first, rest);
            if mnemonic.starts_with("vunpack") {
                let control = if self.target == AIE2 { "crUnpackSign" } else { "crunpacksize" };
                for name in [rest.split(", ").next().unwrap(), control] {
                    self.late_reads.insert(name.to_owned(), self.cycle + 6);
                }
            }
            for (delay, port) in ports(self.target, mnemonic, first, rest) {
                let cycle = self.cycle + delay;
                assert!(self.booked_ports.insert((cycle, port)), "{port} twice in cycle {cycle}");
            }
            match mnemonic {
                "ret" | "jnz" => {}
                "st" | "vst" => {
                    stores.extend(
                        self.encodable(rest, self.size(first)).zip(self.read(first, false)),
                    );
                }
                _ => {
                    writes.push((first.trim_matches(['[', ']']), self.value(mnemonic, first, rest)))
                }
            }
        }
        self.memory.extend(stores);
        for (register, (bytes, latency)) in writes {
            self.write(register, &bytes, latency);
            if register == "sp" {
                let frame = u32::try_from(word(&bytes) - STACK).expect("sp is below its start");
                self.stack_bytes = self.stack_bytes.max(frame);
            }
        }
    }

    /// What an instruction writes, and its latency.
    fn value(&self, mnemonic: &str, first: &str, rest: &str) -> (Vec<u8>, usize) {
        let args = || {
            let operands = rest.split(", ").filter(|&it| it != "vaddsign0");
            let bypass = mnemonic.starts_with('v') && !mnemonic.starts_with("vextbcstshfl");
            operands.map(|operand| self.read(operand, bypass)).collect::<Vec<_>>()
        };
        match mnemonic {
            _ if mnemonic.starts_with("vunpack") => {
                let source = self.read(rest.split(", ").next().unwrap(), false);
                let is_bytes = match self.target == AIE2 {
                    true => {
                        assert_eq!(word(&self.read("crUnpackSign", false)), 0);
                        mnemonic == "vunpack.d16.d8"
                    }
                    false => word(&self.read("crunpacksize", false)) == 1,
                };
                (
                    source
                        .into_iter()
                        .flat_map(|it| if is_bytes { [it, 0] } else { [it & 15, it >> 4] })
                        .collect(),
                    7,
                )
            }
            "mova" | "movx" | "movxm" | "mov" => (args().remove(0), 1),
            "lda.u8" | "lda.u16" => {
                let bytes = self.encodable(rest, if mnemonic == "lda.u8" { 1 } else { 2 });
                (bytes.map(|at| self.memory[&at]).chain([0; 3]).take(4).collect(), 7)
            }
            _ if slot(mnemonic) == "alu" => (arithmetic(mnemonic, &args()).unwrap(), 1),
            "padda" | "paddxm" => {
                let pointer = word(&self.read(first.trim_matches(['[', ']']), false));
                ((pointer + word(&args()[0])).to_le_bytes().into(), 1)
            }
            "lda" | "vlda" => {
                (self.encodable(rest, self.size(first)).map(|at| self.memory[&at]).collect(), 7)
            }
            _ => (permute(self.target, mnemonic, &args()), 2),
        }
    }

    fn check_operands(&self, mnemonic: &str, first: &str, rest: &str) {
        let (aie2, last) = (self.target == AIE2, rest.rsplit(", ").next().unwrap());
        let immediate = last.strip_prefix('#').and_then(|text| text.parse::<i32>().ok());
        let high_pair = |pair: &str| pair.contains(':') && (!aie2 || split_name(pair).1 >= 16);
        let moves_stack = |step: i32, reach: i32| {
            first == "[sp]"
                && immediate.is_some_and(|it| it % step == 0 && (-reach..reach).contains(&it))
        };
        let legal = match mnemonic {
            "mova" | "movx" => (-1024..1024).contains(&immediate.unwrap()),
            "mov" => immediate.is_none_or(|it| (-512..512).contains(&it)),
            "movxm" => !(-1024..1024).contains(&immediate.unwrap()),
            "paddxm" => !aie2 && moves_stack(64, 1 << 18),
            "padda" if first == "[sp]" => aie2 && moves_stack(32, 1 << 17),
            "padda" => immediate.is_none_or(|it| it % 64 == 0 && (-512..512).contains(&it)),
            "add" => immediate.is_none_or(|it| (-64..64).contains(&it)),
            "and" | "lshl" | "geu" => immediate.is_none(),
            _ if mnemonic.starts_with("vinsert") => rest.split(", ").nth(1) == Some("r29"),
            "vsel.8" => high_pair(last),
            "vsel.16" | "vsel.32" => (16..if aie2 { 24 } else { 32 }).contains(&split_name(last).1),
            "vlt.d8" => aie2 && high_pair(first),
            "vlt.8" => !aie2 && high_pair(first) && last == "vaddsign0",
            "veqz.8" => high_pair(first),
            _ if mnemonic.starts_with("vextbcstshfl") => !aie2 && last == "r29",
            _ if mnemonic.starts_with("vextbcst") => match immediate {
                Some(lane) => lane < if aie2 { 32 } else { 64 },
                None => self.has_parameters || aie2 && word(&self.read(last, false)) >= 32,
            },
            _ => !mnemonic.starts_with('v') || immediate.is_none(),
        };
        let accumulators_allowed = match mnemonic {
            "vmov" | "vlda" | "vst" => true,
            "vshuffle" => !rest.contains("bm"),
            _ => !rest.contains("bm") && !first.contains("bm"),
        };
        assert!(
            legal && accumulators_allowed,
            "{mnemonic} {first}, {rest} in cycle {}",
            self.cycle
        );
    }

    fn bundle_bytes(&self, bundle: &str) -> u32 {
        let instructions = bundle.split("; ").filter(|&it| it != "nop");
        let slots = instructions.map(|it| slot(it.split(' ').next().unwrap()));
        let slots = slots.collect::<Vec<_>>().join(" ");
        // The second load slot takes the place of the first in a format, or else joins it.
        let slots = if slots.contains("lda ldb") {
            slots.replace("lda ldb", "lda st")
        } else {
            slots.replace("ldb", "lda")
        };
        match slots.as_str() {
            "lda st st" => 10,
            "" => 2,
            "lda" | "st" | "alu" | "mv" => 4,
            "alu mv" if self.target == AIE2 => 8,
            "lng" | "lda mv" | "lda alu" | "alu mv" | "lda st" | "st alu" => 6,
            "st mv" => 8,
            "lda lng" | "st lng" | "lda alu mv" | "lda st alu" | "lda st mv" | "st alu mv" => 10,
            _ => panic!("no bundle has the slots {slots}"),
        }
    }
}

fn slot(mnemonic: &str) -> &'static str {
    match mnemonic {
        "mova" | "lda" | "lda.u8" | "lda.u16" | "vlda" | "padda" => "lda",
        _ if mnemonic.starts_with("vunpack") => "ldb",
        "st" | "vst" => "st",
        "movx" | "or" | "add" | "and" | "lshl" | "geu" | "eqz" | "nez" | "ret" => "alu",
        "movxm" | "paddxm" | "jnz" => "lng",
        _ => "mv",
    }
}
