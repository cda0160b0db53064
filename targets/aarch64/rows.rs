//! The instruction table: each one's operands, byte map and spellings. Its name, fields and
//! summary are its variant's, and its meaning for Z3 is written apart, in `definitions`.

use super::constants::Ptrue;
use super::instruction::Instruction::{self, *};
use super::instruction::{Form, Lanes, Resize, Shift, Tables};
use super::place::{ZERO, byte};
use super::row::Argument::{self, Constant, FirstLaneOfB, FirstOperand, I32, I64, Operands};
use super::row::Ir::{Call, Plain, Shuffle, Splat};
use super::row::View::{Element, Flags, Low, Own, Scalar, Whole, Wide};
use super::row::{Extra, Ir, Kind, Row, Tie};

const SAME: Ir = Call("aarch64.sve.$m.$v", &[Operands]);
const BY_IMMEDIATE: Ir = Call("aarch64.sve.$m.$v", &[Operands, I32]);
const RESIZING: Ir = Call("aarch64.sve.$m.$V", &[Operands, I32]);

impl Instruction {
    /// Its row on NEON or on SVE. One that lacks the instruction has no spellings for it.
    #[rustfmt::skip]
    pub(super) fn row(&self, is_sve: bool) -> Row<'_> {
        let name = self.into();
        let formed = |bits, form, result, operands| {
            Row { bits, form, result, operands, ..Row::new(is_sve, name) }
        };
        let row = |bits, result, operands| formed(bits, Form::Full, result, operands);
        let pairing = |Lanes { bits, form }| formed(bits, form, Own, &[Own, Own])
            .neon("$m $d, $a, $b", "v$m$q_u$n($a, $b)", Shuffle)
            .sve("$m $d, $a, $b", "sv$m_$s($a, $b)", SAME);
        let shift = |Shift { bits, bytes, form }, operands| {
            formed(bits, form, Own, operands).with(8 * i64::from(bytes), 0)
        };
        let inserting = |by| shift(by, &[Own, Own]).tied()
            .neon("$m $d, $b, #$i", "v$m$q_n_u$n($a, $b, $i)", Shuffle)
            .sve("$m $d, $b, #$i", "sv$m($a, $b, $i)", BY_IMMEDIATE);
        let resize = |Resize { bits, bytes }, result, operands| {
            row(bits, result, operands).with(8 * i64::from(bytes), 0)
        };
        let is_whole = |by: Resize| by.bytes == by.bits / 8;
        let unpacking = |Lanes { bits, form }, on_predicates, cpp| match form {
            Form::Predicate => formed(bits, form, Wide, &[Own]).named(on_predicates)
                .sve("$m $d, $a", cpp, SAME),
            Form::Full | Form::Half => formed(bits, form, Wide, &[Own])
                .sve("$m $d, $a", cpp, Call("aarch64.sve.$m.$V", &[Operands])),
        };

        match *self {
            Zip1(of) => pairing(of).moves(|to| to.zipped(0)),
            Zip2(of) => pairing(of).moves(|to| to.zipped(1)),
            Uzp1(of) => pairing(of).moves(|to| to.unzipped(0)),
            Uzp2(of) => pairing(of).moves(|to| to.unzipped(1)),
            Trn1(of) => pairing(of).moves(|to| to.transposed(0)),
            Trn2(of) => pairing(of).moves(|to| to.transposed(1)),
            Ext { bytes, form } => {
                let row = formed(8, form, Own, &[Own, Own]).with(bytes, 0)
                    .moves(|to| to.joined(to.at + to.i))
                    .neon("ext $d, $a, $b, #$i", "vext$q_u8($a, $b, $i)", Shuffle)
                    .sve("ext $d, $a, $b, #$i", "svext($a, $b, $i)", BY_IMMEDIATE);
                if is_sve { row.tied().or(&[(Tie::Pair, "ext $d, {$a, $b}, #$i")]) } else { row }
            }
            Rev { bits, within: None, form } => formed(bits, form, Own, &[Own])
                .moves(|to| byte(0, to.at ^ (to.width - to.size)))
                .sve("rev $d, $a", "svrev_$s($a)", match form {
                    Form::Predicate if bits > 8 => SAME,
                    _ => Call("vector.reverse.$v", &[Operands]),
                }),
            Rev { bits, within: Some(within), form } => {
                let row = formed(bits, form, Own, &[Own]).with(within, bits)
                    .moves(|to| byte(0, to.at ^ ((to.i - to.j) / 8)))
                    .neon("rev$i $d, $a", "vrev$i$q_u$n($a)", Shuffle)
                    .sve("$m $d, $c/m, $a", "sv$m_x($c, $a)",
                        Call("aarch64.sve.$m.$v", &[FirstOperand, Constant, Operands]));
                let name = match bits { 8 => "revb", 16 => "revh", _ => "revw" };
                let governed = Row { bits: within, name, ..row }.reads(Extra::Ptrue(Ptrue::ALL));
                if is_sve { governed } else { row }
            }
            Dup { bits: 128, lane, form } => formed(128, form, Own, &[Element]).with(lane, 0)
                .moves(|to| to.in_lane(0, to.i))
                .sve("dup $d, $a[$i]", "svdupq_lane($a, $i)",
                    Call("aarch64.sve.dupq.lane.nxv16i8", &[Operands, I64])),
            Dup { bits, lane, form } => formed(bits, form, Own, &[Element]).with(lane, 0)
                .moves(|to| to.in_lane(0, to.i))
                .neon("dup $d, $a[$i]", "vdup$q_laneq_u$n($a, $i)", Shuffle)
                .sve("dup $d, $a[$i]", "svdup_lane($a, $i)",
                    Call("aarch64.sve.tbl.$v", &[Operands, Argument::Lanes])),
            DupScalar { bits, lane } => row(bits, Scalar, &[Element]).with(lane, 0)
                .moves(|to| if to.lane() == 0 { to.in_lane(0, to.i) } else { ZERO })
                .neon("dup $d, $a[$i]", "vcopyq_laneq_u$n(vdupq_n_u$n(0), 0, $a, $i)", Shuffle),
            Ins { bits, to, from } => row(bits, Element, &[Element, Element]).with(to, from).tied()
                .moves(|to| if to.lane() == to.i { to.in_lane(1, to.j) } else { to.kept() })
                .neon("ins $d[$i], $b[$j]", "vcopyq_laneq_u$n($a, $i, $b, $j)", Shuffle),
            InsZero { bits, lane } => row(bits, Element, &[Element]).with(lane, 0).tied()
                .moves(|to| if to.lane() == to.i { ZERO } else { to.kept() })
                .neon("ins $d[$i], $rzr", "vsetq_lane_u$n(0, $a, $i)", Shuffle),
            Insr { bits } => row(bits, Own, &[Own, Scalar]).tied()
                .moves(|to| to.spliced(1, to.size))
                .sve("insr $d, $b", "svinsr($a, svlasta(svpfalse_b(), $b))",
                    Call("aarch64.sve.insr.$v", &[FirstOperand, FirstLaneOfB])),
            Splice { bits, lanes } => row(bits, Own, &[Own, Own]).with(lanes, 0).tied()
                .reads(Extra::Ptrue(Ptrue { bits, lanes: Some(lanes) }))
                .moves(|to| to.spliced(0, to.i * to.size))
                .sve("splice $d, $c, $a, $b", "svsplice($c, $a, $b)",
                    Call("aarch64.sve.splice.$v", &[Constant, Operands]))
                .or(&[(Tie::Pair, "splice $d, $c, {$a, $b}")]),
            Tbl(ref of) | Tbx(ref of) => {
                let row = Row { kind: Kind::Lookup(of), ..formed(of.bits, of.form, Own, &[]) };
                looking_up(row, of.tables, matches!(self, Tbx(_)))
            }
            TblBy(Tables { tables, bits }) | TbxBy(Tables { tables, bits }) => {
                looking_up(row(bits, Own, &[]), tables, matches!(self, TbxBy(_)))
            }
            Bsl { mask, form } => Row { kind: Kind::Select(mask), ..formed(8, form, Own, &[Own; 2]) }
                .tied()
                .neon("bit $d, $b, $c", "vbsl$q_u8($c, $b, $a)", Shuffle)
                .or(&[(Tie::Operand(1), "bif $d, $a, $c"), (Tie::Constant, "bsl $d, $b, $a")]),
            Sel { mask, form } => Row { kind: Kind::Select(mask), ..formed(8, form, Own, &[Own; 2]) }
                .sve("sel $d, $c, $b, $a", "svsel($c, $b, $a)", Plain("select $c, $b, $a")),
            // NEON's immediates stop at 32 bits. A wider mask is in a register of its own.
            And { bits: 64, keep, form } if !is_sve => formed(8, form, Own, &[Own]).with(keep, 0)
                .reads(Extra::Ones(keep))
                .moves(|to| if to.i >> (to.at % 8) & 1 == 1 { to.kept() } else { ZERO })
                .neon("and $d, $a, $c", "vand$q_u8($a, $c)", Shuffle),
            And { bits, keep, form } => formed(bits, form, Own, &[Own]).tied()
                .with(match is_sve {
                    true => Self::byte_mask(keep).cast_signed(),
                    false => 8 * i64::from(keep.trailing_ones()),
                }, keep)
                .moves(|to| if to.j >> (to.at % to.size) & 1 == 1 { to.kept() } else { ZERO })
                .neon("bic $d, #0xff, lsl #$i", "vbic$q_u$n($a, vdup$q_n_u$n(0xffu << $i))", Shuffle)
                .sve("and $d, $a, #$x", "svand_x(svptrue_b8(), $a, $x)",
                    Plain("and $a, splat (i$n $i)")),
            Shl(by) => shift(by, &[Own]).moves(|to| to.left(0).unwrap_or(ZERO))
                .neon("shl $d, $a, #$i", "vshl$q_n_u$n($a, $i)", Shuffle)
                .sve("lsl $d, $a, #$i", "svlsl_x(svptrue_b8(), $a, $i)",
                    Plain("shl $a, splat (i$n $i)")),
            Ushr(by) => shift(by, &[Own]).moves(|to| to.right(0).unwrap_or(ZERO))
                .neon("ushr $d, $a, #$i", "vshr$q_n_u$n($a, $i)", Shuffle)
                .sve("lsr $d, $a, #$i", "svlsr_x(svptrue_b8(), $a, $i)",
                    Plain("lshr $a, splat (i$n $i)")),
            Sli(by) => inserting(by).moves(|to| to.left(1).unwrap_or(to.kept())),
            Sri(by) => inserting(by).moves(|to| to.right(1).unwrap_or(to.kept())),
            Ushll(by) => resize(by, Wide, &[Low]).moves(|to| to.widened(0, 1))
                .named(if is_whole(by) { "shll" } else { name })
                .neon("$m $d, $a, #$i", "vshll_n_u$n($a, $i)", Shuffle),
            Ushll2(by) => resize(by, Wide, &[Whole]).moves(|to| to.widened(to.middle(), 1))
                .named(if is_whole(by) { "shll2" } else { name })
                .neon("$m $d, $a, #$i", "vshll_high_n_u$n($a, $i)", Shuffle),
            Ushllb(by) => resize(by, Wide, &[Own]).moves(|to| to.widened(0, 2))
                .sve("$m $d, $a, #$i", "svshllb($a, $i)", RESIZING),
            Ushllt(by) => resize(by, Wide, &[Own]).moves(|to| to.widened(1, 2))
                .sve("$m $d, $a, #$i", "svshllt($a, $i)", RESIZING),
            Uunpklo(of) => unpacking(of, "punpklo", "svunpklo($a)").moves(|to| to.widened(0, 1)),
            Uunpkhi(of) => unpacking(of, "punpkhi", "svunpkhi($a)")
                .moves(|to| to.widened(to.middle(), 1)),
            Shrn(by) => {
                let row = resize(by, Low, &[Wide])
                    .moves(|to| if to.lane() < to.middle() { to.narrowed(0, to.lane()) } else { ZERO });
                match by.bytes {
                    0 => row.neon("xtn $d, $a", "vmovn_u$w($a)", Shuffle),
                    _ => row.neon("shrn $d, $a, #$i", "vshrn_n_u$w($a, $i)", Shuffle),
                }
            }
            Shrn2(by) => {
                let row = resize(by, Whole, &[Low, Wide]).tied().moves(|to| {
                    to.lane().checked_sub(to.middle()).map_or(to.kept(), |lane| to.narrowed(1, lane))
                });
                match by.bytes {
                    0 => row.neon("xtn2 $d, $b", "vmovn_high_u$w($a, $b)", Shuffle),
                    _ => row.neon("shrn2 $d, $b, #$i", "vshrn_high_n_u$w($a, $b, $i)", Shuffle),
                }
            }
            Shrnb(by) => resize(by, Own, &[Wide])
                .moves(|to| if to.lane() % 2 == 1 { ZERO } else { to.narrowed(0, to.lane() / 2) })
                .sve("$m $d, $a, #$i", "sv$m($a, $i)", RESIZING),
            Shrnt(by) => resize(by, Own, &[Own, Wide]).tied()
                .moves(|to| if to.lane() % 2 == 1 { to.narrowed(1, to.lane() / 2) } else { to.kept() })
                .sve("$m $d, $b, #$i", "sv$m($a, $b, $i)", RESIZING),
            Zero { form: form @ Form::Predicate } => formed(8, form, Own, &[]).moves(|_| ZERO)
                .sve("pfalse $d", "svpfalse_b()", Shuffle),
            Zero { form } => formed(if is_sve { 8 } else { 64 }, form, Own, &[]).moves(|_| ZERO)
                .neon("movi $d, #0", "vdupq_n_u64(0)", Shuffle)
                .sve("mov $d, #0", "svdup_u8(0)", Shuffle),
            Cpy {} => row(8, Own, &[Flags]).moves(|to| to.kept())
                .sve("mov $d, $a/z, #1", "svdup_u8_z($a, 1)", Plain("zext $a to <vscale x 16 x i8>")),
            Cmpne {} => row(8, Flags, &[Own]).reads(Extra::Ptrue(Ptrue::ALL))
                .sve("cmpne $d, $c/z, $a, #0", "svcmpne($c, $a, 0)",
                    Plain("icmp ne $a, zeroinitializer")),
            Index { bits, ref start, step: 0 } => row(bits, Own, &[]).reads(Extra::Amount(start))
                .neon("dup $d, $c", "vdupq_n_u8($c)", Splat)
                .sve("dup $d, $c", "svdup_$s($c)", Splat),
            Index { bits, ref start, step } => row(bits, Own, &[]).with(step, 0)
                .reads(Extra::Amount(start))
                .sve("index $d, $c, #$i", "svindex_$s($c, (uint$n_t)$i)",
                    Call("aarch64.sve.index.$v", &[Constant, Argument::Lane])),
            Sub(ref constants) => row(constants.bits, Own, &[Own]).reads(Extra::Lanes(constants))
                .neon("sub $d, $a, $c", "vsubq_u8($a, $c)", Plain("sub $a, $C"))
                .sve("sub $d, $a, $c", "svsub_x(svptrue_b8(), $a, $c)", Plain("sub $a, $C")),
            Orr(ref constants) => row(if is_sve { 64 } else { 8 }, Own, &[Own])
                .reads(Extra::Lanes(constants))
                .neon("orr $d, $a, $c", "vorrq_u8($a, $c)", Plain("or $a, $C"))
                .sve("orr $d, $a, $c", "svorr_x(svptrue_b8(), $a, $c)", Plain("or $a, $C")),
            Uqshl { bits, by } => row(bits, Own, &[Own]).with(by, 0)
                .neon("uqshl $d, $a, #$i", "vqshlq_n_u$n($a, $i)",
                    Call("aarch64.neon.uqshl.$v", &[Operands, Argument::Lanes])),
        }
    }
}

/// Adds a lookup's operands: the register that it keeps, its tables, and any computed indices.
fn looking_up(row: Row, tables: u8, is_merging: bool) -> Row {
    const OPERANDS: &[super::row::View] = &[Own, Whole, Whole, Whole, Whole, Whole];
    let (tables, is_computed) = (usize::from(tables), matches!(row.kind, Kind::Computed));
    let end = OPERANDS.len().min(1 + tables + usize::from(is_computed));
    let row = Row { tables, operands: &OPERANDS[usize::from(!is_merging)..end], ..row };
    let arguments: &[Argument] = if is_computed { &[Operands] } else { &[Operands, Constant] };
    let call = |name| Call(name, arguments);
    match (is_merging, tables) {
        (true, _) => row
            .tied()
            .neon("tbx $d, $t, $c", "vqtbx$k$q_u8($a, $t, $c)", call("aarch64.neon.tbx$k.$v"))
            .sve("tbx $d, $b, $c", "svtbx($a, $b, $c)", call("aarch64.sve.tbx.$v")),
        (false, 1) if row.is_sve => {
            row.sve("tbl $d, $t, $c", "svtbl($t, $c)", call("aarch64.sve.tbl.$v"))
        }
        (false, _) => row
            .neon("tbl $d, $t, $c", "vqtbl$k$q_u8($t, $c)", call("aarch64.neon.tbl$k.$v"))
            .sve("tbl $d, $t, $c", "svtbl2($t, $c)", call("aarch64.sve.tbl2.$v")),
    }
}
