//! The instruction table: each one's operands, byte map and spellings. Its meaning for Z3 is
//! written apart, in `definitions`.

use lanewright_ir::{Pick, Rule};

use super::level::Level::{self, Avx2, Avx512, Sse41, Vbmi};
use super::place::{Place, ZERO, byte};
use super::row::Constant::{self, Each, Grouped, Packed, Table};
use super::row::Domain::{Double, Single};
use super::row::{Kind, Masking, Row, Tie};

type Text = &'static str;

const WIDE: usize = 32 + 64;
const BY_BITS: Constant = Each { first: 8, step: 8, end: |size, _| 8 * size };
const BY_BYTES: Constant = Each { first: 1, step: 1, end: |_, _| 16 };
const BY_LANES: Constant = Each { first: 1, step: 1, end: |size, width| width / size };
const ANY_LANE: Constant = Each { first: 0, step: 1, end: |size, width| width / size };
const BITS: Constant = Packed(|_| 1);
const PAIRS: Constant = Packed(|_| 2);
const BYTE_MASK: Constant = Table(|_| vec![0, 0xff]);
const ANY_BYTES: Constant = Table(|_| (0..=0xff).collect());

const fn map(name: Text, size: usize, map: fn(Place) -> Pick, cpp: Text, summary: Text) -> Row {
    Row::new(name, size, Kind::Map(Rule::Always, map), cpp, summary)
}

const fn low_halves(name: Text, size: usize, cpp: Text) -> Row {
    map(
        name,
        size,
        |to| to.unpacked(0),
        cpp,
        "In each 16 bytes, the low halves of a and b, interleaved.",
    )
}

const fn high_halves(name: Text, size: usize, cpp: Text) -> Row {
    map(
        name,
        size,
        |to| to.unpacked(1),
        cpp,
        "In each 16 bytes, the high halves of a and b, interleaved.",
    )
}

const fn left(name: Text, size: usize, cpp: Text) -> Row {
    map(name, size, |to| to.left(0, to.c / 8).unwrap_or(ZERO), cpp, "Each lane shifted left.")
        .unary()
        .with(BY_BITS)
}

const fn right(name: Text, size: usize, cpp: Text) -> Row {
    map(name, size, |to| to.right(0, to.c / 8).unwrap_or(ZERO), cpp, "Each lane shifted right.")
        .unary()
        .with(BY_BITS)
}

const fn pack(name: Text, size: usize, rule: Rule, cpp: Text) -> Row {
    let summary = "In each 16 bytes, the lanes of a and then b, narrowed to half their width. One that does not fit saturates.";
    Row::new(name, size, Kind::Map(rule, Place::packed), cpp, summary)
}

const fn blend(name: Text, size: usize, level: Level, cpp: Text) -> Row {
    let summary = "A blend: each lane from b where its bit of the immediate is set, else from a.";
    map(name, size, |to| byte(to.field(to.lane() % 8, 1), to.at), cpp, summary)
        .with(BITS)
        .since(level)
        .vex_only()
}

const fn widen<const FROM: usize>(name: Text, size: usize, cpp: Text) -> Row {
    let row = map(name, size, |to| to.widened(FROM), cpp, "The first lanes, widened with zeros.");
    row.unary().since(Sse41).tied(Tie::Never).shrunk([1, size / FROM, 1])
}

const fn narrow<const FROM: usize>(name: Text, size: usize, cpp: Text) -> Row {
    let row =
        map(name, size, |to| to.narrowed(FROM), cpp, "Every lane, truncated, and then zeros.");
    row.unary().since(Avx512).shrunk([FROM / size, 1, 1])
}

const fn broadcast(name: Text, size: usize, cpp: Text) -> Row {
    map(name, size, |to| to.in_lane(0, 0), cpp, "The first lane, broadcast.")
        .unary()
        .since(Avx2)
        .shrunk([1, 4, 1])
}

const fn insert(name: Text, size: usize, level: Level, cpp: Text) -> Row {
    let pick = |to: Place| if to.lane() == to.c { to.in_lane(1, 0) } else { byte(0, to.at) };
    let row = map(name, size, pick, cpp, "a, with the low part of b inserted in one of its parts.");
    row.with(ANY_LANE).since(level).shrunk([1, 1, 64 / size])
}

const fn extract(name: Text, size: usize, level: Level, cpp: Text) -> Row {
    let row =
        map(name, size, |to| to.in_lane(0, to.c), cpp, "One part, extracted, and then zeros.");
    row.unary().with(ANY_LANE).since(level).shrunk([64 / size, 1, 1])
}

const fn lookup(name: Text, size: usize, level: Level, cpp: Text) -> Row {
    let row = map(
        name,
        size,
        |to| to.in_lane(0, to.c),
        cpp,
        "A lookup of any lanes of a, such as a reversal.",
    );
    row.unary().with(Table(|lanes| (0..lanes as u8).collect())).since(level).written("$a, $c, $d")
}

const fn two_tables(name: Text, size: usize, level: Level, cpp: Text) -> Row {
    let row = map(
        name,
        size,
        |to| to.in_tables(to.c),
        cpp,
        "A lookup of any lanes of a and b, such as an interleave.",
    );
    let row =
        row.with(Table(|lanes| (0..2 * lanes as u8).collect())).since(level).tied(Tie::Always);
    row.masked(Masking::Clearing(size)).written("$b, $c, $d")
}

const fn align(name: Text, size: usize, cpp: Text) -> Row {
    let summary = "One register's worth of b then a, from that lane, which rotates if a is b.";
    map(name, size, |to| to.aligned(to.width, to.c * to.size), cpp, summary)
        .with(BY_LANES)
        .since(Avx512)
}

const fn blocks(name: Text, mask_bytes: usize, cpp: Text) -> Row {
    let pick = |to: Place| to.in_lane(2 * to.at / to.width, to.field(to.lane(), to.width / 32));
    let row = map(
        name,
        16,
        pick,
        cpp,
        "Any 16-byte parts of a in the low half, and of b in the high half.",
    );
    row.with(Packed(|width| width / 32))
        .since(Avx512)
        .at(WIDE)
        .masked(Masking::Optional(mask_bytes))
}

const fn rotate(name: Text, size: usize, cpp: Text) -> Row {
    map(name, size, |to| to.funnelled(0), cpp, "Each lane rotated left.")
        .unary()
        .with(BY_BITS)
        .since(Avx512)
}

const fn funnel(name: Text, size: usize, cpp: Text) -> Row {
    let summary = "Each lane of a shifted left, filled from the top of b's.";
    map(name, size, |to| to.funnelled(1), cpp, summary).with(BY_BITS).since(Vbmi)
}

const fn select(name: Text, size: usize, cpp: Text) -> Row {
    let row = map(
        name,
        size,
        |to| byte(0, to.at),
        cpp,
        "A blend: the lanes that its write mask chooses, in place.",
    );
    row.unary().since(Avx512).masked(Masking::Required(size))
}

const fn steered(row: Row, level: Level, within: Text) -> Row {
    Row { within: Some(within), ..row.unary().since(level).masked(Masking::Steering(row.size)) }
}

const fn compress(name: Text, size: usize, level: Level, within: Text, cpp: Text) -> Row {
    let summary = "The lanes that its mask chooses, compressed to the front, and then zeros.";
    steered(map(name, size, Place::compressed, cpp, summary), level, within)
}

const fn expand(name: Text, size: usize, level: Level, within: Text, cpp: Text) -> Row {
    let summary =
        "The first lanes, expanded to the places that its mask chooses, with zeros between.";
    steered(map(name, size, Place::expanded, cpp, summary), level, within)
}

const fn bytewise(
    name: Text,
    mnemonic: Text,
    function: fn(u8, u8) -> u8,
    cpp: Text,
    summary: Text,
) -> Row {
    Row::new(name, 1, Kind::Bytewise(function), cpp, summary).at_run_time(mnemonic)
}

const fn two_tables_by(name: Text, mnemonic: Text, size: usize, level: Level, cpp: Text) -> Row {
    let kind = Kind::Steered(|to| to.in_tables(to.c % (2 * to.width / to.size)));
    let row = Row::new(name, size, kind, cpp, "A lookup in a and b, with indices from a register.");
    let row = row.since(level).tied(Tie::Always).written("$b, $e, $d").at_run_time(mnemonic);
    Row { operands: 3, within: Some(mnemonic), ..row }
}

fn shuffled_byte(to: Place) -> Pick {
    if to.c < 0x80 { to.in_block(0, to.c % 16) } else { ZERO }
}

fn inserted_float(to: Place) -> Pick {
    match to.field(to.lane(), 1) {
        1 => ZERO,
        _ if to.lane() == to.field(2, 2) => to.in_lane(1, to.field(3, 2)),
        _ => byte(0, to.at),
    }
}

fn shuffled_words(to: Place, half: usize) -> Pick {
    if to.local() / 4 == half {
        to.in_block(0, 4 * half + to.field(to.local() % 4, 2))
    } else {
        byte(0, to.at)
    }
}

/// In order of preference.
#[rustfmt::skip]
pub(super) static ROWS: &[Row] = &[
    Row { operands: 0, ..map("pxor", 16, |_| ZERO, "setzero_si128()", "A register of zeros.") }
        .at(16).tied(Tie::Never).masked(Masking::None).written("$d, $a, $d"),
    map("pshufd", 4, |to| to.in_block(0, to.field(to.local(), 2)),
        "shuffle_epi32($a, $i)|shuffle_epi32($a, $i)|shuffle_epi32($a, (_MM_PERM_ENUM)$i)",
        "In each 16 bytes, any of the four 32-bit lanes, such as a reversal or a broadcast.")
        .unary().with(PAIRS).tied(Tie::Never),
    map("pshuflw", 2, |to| shuffled_words(to, 0), "shufflelo_epi16($a, $i)",
        "In each 16 bytes, the low four 16-bit lanes shuffled.").unary().with(PAIRS).tied(Tie::Never),
    map("pshufhw", 2, |to| shuffled_words(to, 1), "shufflehi_epi16($a, $i)",
        "In each 16 bytes, the high four 16-bit lanes shuffled.").unary().with(PAIRS).tied(Tie::Never),
    low_halves("punpcklqdq", 8, "unpacklo_epi64($a, $b)"),
    high_halves("punpckhqdq", 8, "unpackhi_epi64($a, $b)"),
    low_halves("punpckldq", 4, "unpacklo_epi32($a, $b)"),
    high_halves("punpckhdq", 4, "unpackhi_epi32($a, $b)"),
    low_halves("punpcklwd", 2, "unpacklo_epi16($a, $b)"),
    high_halves("punpckhwd", 2, "unpackhi_epi16($a, $b)"),
    low_halves("punpcklbw", 1, "unpacklo_epi8($a, $b)"),
    high_halves("punpckhbw", 1, "unpackhi_epi8($a, $b)"),
    blend("vpblendd", 4, Avx2, "blend_epi32($a, $b, $i)"),
    blend("blendps", 4, Sse41, "blend_ps($a, $b, $i)").on(Single),
    blend("pblendw", 2, Sse41, "blend_epi16($a, $b, $i)"),
    Row { escape: 1, ..map("shufps", 4, |to| to.in_block(to.local() / 2, to.field(to.local(), 2)),
        "shuffle_ps($a, $b, $i)", "In each 16 bytes, any two 32-bit lanes of a and any two of b, such as a deinterleave.") }
        .with(PAIRS).on(Single),
    map("shufpd", 8, |to| to.in_block(to.local(), to.field(to.lane(), 1)), "shuffle_pd($a, $b, $i)",
        "In each 16 bytes, either 64-bit lane of a and either of b.").with(BITS).on(Double),
    map("movss", 4, |to| byte(usize::from(to.lane() == 0), to.at), "move_ss($a, $b)", "a, with the first 32 bits of b.")
        .at(16).masked(Masking::None).on(Single),
    map("movsd", 8, |to| byte(usize::from(to.lane() == 0), to.at), "move_sd($a, $b)", "a, with the first 64 bits of b.")
        .at(16).masked(Masking::None).on(Double),
    map("movq", 8, |to| if to.lane() == 0 { byte(0, to.at) } else { ZERO }, "move_epi64($a)", "The first 64 bits, then zeros.")
        .unary().at(16).tied(Tie::Never).masked(Masking::None),
    left("psllq", 8, "slli_epi64($a, $i)"),
    right("psrlq", 8, "srli_epi64($a, $i)"),
    left("pslld", 4, "slli_epi32($a, $i)"),
    right("psrld", 4, "srli_epi32($a, $i)"),
    left("psllw", 2, "slli_epi16($a, $i)"),
    right("psrlw", 2, "srli_epi16($a, $i)"),
    map("pslldq", 16, |to| to.left(0, to.c).unwrap_or(ZERO), "slli_si128($a, $i)|bslli_epi128($a, $i)",
        "Each 16 bytes shifted left by that many bytes.").unary().with(BY_BYTES).masked(Masking::None),
    map("psrldq", 16, |to| to.right(0, to.c).unwrap_or(ZERO), "srli_si128($a, $i)|bsrli_epi128($a, $i)",
        "Each 16 bytes shifted right by that many bytes.").unary().with(BY_BYTES).masked(Masking::None),
    Row::new("psrad", 4, Kind::Map(Rule::SignShift(4), |to| to.right(0, to.c / 8).unwrap_or(Pick::Unknown)),
        "srai_epi32($a, $i)", "Each lane shifted right, and filled with its sign.")
        .unary().with(Each { first: 16, step: 8, end: |_, _| 32 }),
    pack("packuswb", 1, Rule::Pack(2), "packus_epi16($a, $b)"),
    pack("packusdw", 2, Rule::Pack(4), "packus_epi32($a, $b)").since(Sse41),
    pack("packssdw", 2, Rule::SignedPack(4), "packs_epi32($a, $b)"),
    Row::new("por", 1, Kind::Map(Rule::Disjoint, |to| byte(to.c, to.at)), "or_si128($a, $b)|or_si256($a, $b)|or_epi32($a, $b)",
        "The bitwise or of a and b, which joins them where one of them is zero.").masked(Masking::Optional(4)),
    map("pand", 1, |to| if to.c == 0 { ZERO } else { byte(0, to.at) }, "and_si128($a, $c)|and_si256($a, $c)|and_epi32($a, $c)",
        "a, cleared where its table is zero.").unary().with(BYTE_MASK).masked(Masking::Optional(4)),
    map("palignr", 1, |to| to.aligned(16, to.c), "alignr_epi8($a, $b, $i)",
        "In each 16 bytes, those of b then a from that offset, which rotates if a is b.").with(BY_BYTES).since(Sse41),
    map("insertps", 4, inserted_float, "insert_ps($a, $b, $i)", "a, with any 32-bit lane of b inserted, and any lanes cleared.")
        .with(Grouped(&[(0, &[0xc1, 2, 4, 8]), (0x10, &[1, 0xc2, 4, 8]), (0x20, &[1, 2, 0xc4, 8]), (0x30, &[1, 2, 4, 0xc8])]))
        .since(Sse41).at(16).masked(Masking::None).on(Single),
    widen::<1>("pmovzxbw", 2, "cvtepu8_epi16($a)"),
    widen::<1>("pmovzxbd", 4, "cvtepu8_epi32($a)"),
    widen::<1>("pmovzxbq", 8, "cvtepu8_epi64($a)"),
    widen::<2>("pmovzxwd", 4, "cvtepu16_epi32($a)"),
    widen::<2>("pmovzxwq", 8, "cvtepu16_epi64($a)"),
    widen::<4>("pmovzxdq", 8, "cvtepu32_epi64($a)"),
    map("pshufb", 1, shuffled_byte, "shuffle_epi8($a, $c)", "In each 16 bytes, a lookup of any of them or zero, such as a reversal.")
        .unary().with(Table(|_| [0x80].into_iter().chain(0..16).collect())).since(Sse41),
    map("pblendvb", 1, |to| byte(to.c >> 7, to.at), "blendv_epi8($a, $b, $c)", "A blend: each byte from b where its table is set, else from a.")
        .with(BYTE_MASK).since(Sse41).vex_only().written("$c, $b, $a, $d"),
    broadcast("vpbroadcastq", 8, "broadcastq_epi64($a)"),
    broadcast("vpbroadcastd", 4, "broadcastd_epi32($a)"),
    broadcast("vpbroadcastw", 2, "broadcastw_epi16($a)"),
    broadcast("vpbroadcastb", 1, "broadcastb_epi8($a)"),
    insert("vinserti128", 16, Avx2, "inserti128_si256($a, $b, $i)").at(32).vex_only(),
    extract("vextracti128", 16, Avx2, "extracti128_si256($a, $i)").at(32).vex_only(),
    map("vperm2i128", 16, |to| if to.field(to.lane(), 4) >= 8 { ZERO } else { to.in_tables(to.field(to.lane(), 4) % 4) },
        "permute2x128_si256($a, $b, $i)", "In each half, either half of a or of b, or zeros.")
        .with(Grouped(&[(0, &[0x0b, 0xb0])])).since(Avx2).at(32).vex_only(),
    map("vpermq", 8, |to| to.in_lane(0, to.lane() / 4 * 4 + to.field(to.lane() % 4, 2)),
        "|permute4x64_epi64($a, $i)|permutex_epi64($a, $i)", "In each 32 bytes, any of the four 64-bit lanes, such as a reversal.")
        .unary().with(PAIRS).since(Avx2).at(WIDE),
    insert("vinserti32x4", 16, Avx512, "inserti32x4($a, $b, $i)").at(WIDE).masked(Masking::Optional(4)),
    insert("vinserti64x4", 32, Avx512, "inserti64x4($a, $b, $i)").at(64).masked(Masking::Optional(8)),
    extract("vextracti32x4", 16, Avx512, "extracti32x4_epi32($a, $i)").at(WIDE).masked(Masking::Optional(4)),
    extract("vextracti64x4", 32, Avx512, "extracti64x4_epi64($a, $i)").at(64).masked(Masking::Optional(8)),
    blocks("vshufi32x4", 4, "shuffle_i32x4($a, $b, $i)"),
    align("valignq", 8, "alignr_epi64($a, $b, $i)"),
    align("valignd", 4, "alignr_epi32($a, $b, $i)"),
    rotate("vprolq", 8, "rol_epi64($a, $i)"),
    rotate("vprold", 4, "rol_epi32($a, $i)"),
    funnel("vpshldq", 8, "shldi_epi64($a, $b, $i)"),
    funnel("vpshldd", 4, "shldi_epi32($a, $b, $i)"),
    funnel("vpshldw", 2, "shldi_epi16($a, $b, $i)"),
    narrow::<8>("vpmovqd", 4, "cvtepi64_epi32($a)"),
    narrow::<8>("vpmovqw", 2, "cvtepi64_epi16($a)"),
    narrow::<8>("vpmovqb", 1, "cvtepi64_epi8($a)"),
    narrow::<4>("vpmovdw", 2, "cvtepi32_epi16($a)"),
    narrow::<4>("vpmovdb", 1, "cvtepi32_epi8($a)"),
    narrow::<2>("vpmovwb", 1, "cvtepi16_epi8($a)"),
    select("vmovdqu32", 4, "mov_epi32($a)"),
    select("vmovdqu8", 1, "mov_epi8($a)"),
    map("vpternlogd", 1, |to| byte(to.c >> 7, to.at), "ternarylogic_epi32($a, $b, $c, 0xd8)",
        "A blend: each byte from b where its table is set, else from a.")
        .with(BYTE_MASK).since(Avx512).tied(Tie::Always).masked(Masking::None).written("$x, $c, $b, $d"),
    Row { mnemonic: "vpermq", ..lookup("vpermq_table", 8, Avx512, "permutexvar_epi64($c, $a)") }.at(WIDE),
    lookup("vpermd", 4, Avx2, "|permutevar8x32_epi32($a, $c)|permutexvar_epi32($c, $a)").at(WIDE),
    lookup("vpermb", 1, Vbmi, "permutexvar_epi8($c, $a)"),
    lookup("vpermw", 2, Avx512, "permutexvar_epi16($c, $a)"),
    two_tables("vpermt2q", 8, Avx512, "permutex2var_epi64($a, $c, $b)"),
    two_tables("vpermt2d", 4, Avx512, "permutex2var_epi32($a, $c, $b)"),
    two_tables("vpermt2b", 1, Vbmi, "permutex2var_epi8($a, $c, $b)"),
    two_tables("vpermt2w", 2, Avx512, "permutex2var_epi16($a, $c, $b)"),
    map("vpmultishiftqb", 1, |to| byte(0, to.at / 8 * 8 + to.c / 8), "multishift_epi64_epi8($c, $a)",
        "In each 8 bytes, a lookup of any of them.")
        .unary().with(Table(|_| (0..64).step_by(8).collect())).since(Vbmi).written("$a, $c, $d"),
    compress("vpcompressq", 8, Avx512, "vpermw", "compress_epi64($a)"),
    expand("vpexpandq", 8, Avx512, "vpermw", "expand_epi64($a)"),
    compress("vpcompressd", 4, Avx512, "vpermw", "compress_epi32($a)"),
    expand("vpexpandd", 4, Avx512, "vpermw", "expand_epi32($a)"),
    compress("vpcompressw", 2, Vbmi, "vpermw", "compress_epi16($a)"),
    expand("vpexpandw", 2, Vbmi, "vpermw", "expand_epi16($a)"),
    compress("vpcompressb", 1, Vbmi, "vpermb", "compress_epi8($a)"),
    expand("vpexpandb", 1, Vbmi, "vpermb", "expand_epi8($a)"),
    Row::new("vpmovm2b", 1, Kind::FromMask, "movm_epi8($a)", "A vector: all ones in each byte whose predicate lane is set, else 0.")
        .unary().since(Avx512).masked(Masking::None),
    Row::new("vpmovb2m", 1, Kind::ToMask, "movepi8_mask($a)", "A predicate: the top bit of each byte.")
        .unary().since(Avx512).masked(Masking::None),

    Row { operands: 0, ..Row::new("movd", 4, Kind::Amount, "cvtsi32_si128($c)", "The amount in the first 32 bits, then zeros.") }
        .at(16).tied(Tie::Never).at_run_time("movd"),
    bytewise("paddb", "paddb", u8::wrapping_add, "add_epi8($a, $c)", "Each byte plus its table's.").unary().with(ANY_BYTES),
    bytewise("paddusb", "paddusb", u8::saturating_add, "adds_epu8($a, $c)", "Each byte plus its table's, up to 255.").unary().with(ANY_BYTES),
    bytewise("pand_bits", "pand", |a, c| a & c, "and_si128($a, $c)|and_si256($a, $c)|and_epi32($a, $c)", "The bitwise and of a and its table.")
        .unary().with(ANY_BYTES),
    bytewise("paddb_by", "paddb", u8::wrapping_add, "add_epi8($a, $b)", "Each byte of a plus b's."),
    bytewise("pand_by", "pand", |a, b| a & b, "and_si128($a, $b)|and_si256($a, $b)|and_epi32($a, $b)", "The bitwise and of a and b."),
    bytewise("pandn_by", "pandn", |a, b| !a & b, "andnot_si128($a, $b)|andnot_si256($a, $b)|andnot_epi32($a, $b)", "The bits of b that a lacks."),
    Row { within: Some("pshufb"), ..Row::new("pshufb_by", 1, Kind::Steered(shuffled_byte), "shuffle_epi8($a, $b)", "`pshufb`, with indices from a register.") }
        .since(Sse41).at_run_time("pshufb"),
    two_tables_by("vpermt2q_by", "vpermt2q", 8, Avx512, "permutex2var_epi64($a, $e, $b)"),
    two_tables_by("vpermt2d_by", "vpermt2d", 4, Avx512, "permutex2var_epi32($a, $e, $b)"),
    two_tables_by("vpermt2w_by", "vpermt2w", 2, Avx512, "permutex2var_epi16($a, $e, $b)"),
    two_tables_by("vpermt2b_by", "vpermt2b", 1, Vbmi, "permutex2var_epi8($a, $e, $b)"),
];
