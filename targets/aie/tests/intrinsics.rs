//! Checks the intrinsics that LLVM IR declares, and defines them by `model/intrinsics.h`.

/// The backend's intrinsics that the emitters may call. V8, V16 and V32 are registers of such
/// lanes, P is a pair of words, and `*` stands for both generations.
const INTRINSICS: &str = "
    V32 *.vshuffle(V32, V32, i32)
    V32 *.vshift.I512.I512(V32, V32, i32, i32)
    V8 *.vsel8(V8, V8, P)
    V16 *.vsel16(V16, V16, i32)
    V32 *.vsel32(V32, V32, i32)
    P *.vlt8(V8, V8, i32)
    P *.veqz8(V8)
    V8 aie2.vextract.broadcast8.I512(V8, i32)
    V16 aie2.vextract.broadcast16.I512(V16, i32)
    V32 aie2.vextract.broadcast32.I512(V32, i32)
    P aie2.vextract.elem64.I512(V32, i32, i32)
    V8 aie2.vbroadcast8.I512(i32)
    V16 aie2.vbroadcast16.I512(i32)
    V32 aie2.vbroadcast32.I512(i32)
    V32 aie2.vbroadcast64.I512(P)
    V32 aie2.ext.I512.I1024(<32 x i32>, i32)
    <32 x i32> aie2.concat.I1024.I512(V32, V32)
    <8 x i64> aie2.ext.512.1024.acc(<16 x i64>, i32)
    <16 x i64> aie2.concat.1024.512.acc(<8 x i64>, <8 x i64>)
    <8 x i32> aie2.ext.I256.I512(V32, i32)
    V32 aie2.concat.I512.I256(<8 x i32>, <8 x i32>)
    V8 aie2.unpack.I8.I4(<32 x i8>, i32)
    V16 aie2.unpack.I16.I8(<32 x i8>, i32)
    V8 aie2p.unpack.I512.I8.I4(<32 x i8>, i32)
    V16 aie2p.unpack.I512.I16.I8(<32 x i8>, i32)
    V32 aie2p.vextract.broadcast128.I512(V32, i32)
    <32 x bfloat> aie2p.vbroadcast32.bf512(<2 x bfloat>)
    <32 x bfloat> aie2p.vbroadcast64.bf512(<4 x bfloat>)
";

/// The return type, name and parameter types in a `define` or a `declare`.
pub fn signature(line: &str) -> (String, String, Vec<String>) {
    let line = line.replace(" inreg", "").replace(" noalias", "");
    let (returns, rest) = line.split_once(' ').unwrap().1.split_once(" @").unwrap();
    let (name, parameters) = rest.split_once('(').unwrap();
    let parameters = parameters.split(')').next().unwrap().split(", ");
    let types = parameters.map(|it| it.split(" %").next().unwrap().to_owned());
    (returns.to_owned(), name.to_owned(), types.collect())
}

fn assert_is_intrinsic(target: &str, returns: &str, name: &str, types: &[String]) {
    let spelt =
        [("V8", "<64 x i8>"), ("V16", "<32 x i16>"), ("V32", "<16 x i32>"), ("P", "<2 x i32>")];
    let known = spelt
        .iter()
        .fold(INTRINSICS.replace('*', target), |text, (short, long)| text.replace(short, long));
    let declared = format!("{returns} {name}({})", types.join(", "));
    assert!(name.starts_with(&format!("{target}.")), "{declared}");
    assert!(known.lines().any(|line| line.trim() == declared), "{declared}");
}

/// Defines a declared intrinsic as a call of the driver's model of it.
fn modelled(target: &str, declaration: &str) -> String {
    let (returns, name, types) = signature(declaration);
    if let Some(name) = name.strip_prefix("model.") {
        assert_is_intrinsic(target, &returns, name, &types);
    }
    let operation = name.trim_start_matches("model.").split_once('.').unwrap().1;
    let parameters: Vec<String> =
        (0..).zip(&types).map(|(at, of)| format!("{of} %a{at}")).collect();
    let cells =
        ["out", "p0", "p1", "p2", "p3"].map(|it| format!("%{it} = alloca i1024, align 128\n"));
    let stores = (0..).zip(&parameters).map(|(at, it)| format!("store {it}, ptr %p{at}\n"));
    format!(
        "@name.{name} = private constant [{} x i8] c\"{operation}\\00\"\n\
         define {returns} @{name}({}) {{\n{}{}\
         call void @intrinsic(ptr @name.{name}, ptr %out, ptr %p0, ptr %p1, ptr %p2, ptr %p3)\n\
         %value = load {returns}, ptr %out\nret {returns} %value\n}}\n",
        operation.len() + 1,
        parameters.join(", "),
        cells.concat(),
        stores.collect::<String>(),
    )
}

pub fn on_the_host(target: &str, ir: &str) -> String {
    let mut program = String::new();
    for line in ir.replace("@llvm.aie", "@model.aie").replace(" inreg", "").lines() {
        program +=
            &if line.starts_with("declare") { modelled(target, line) } else { format!("{line}\n") };
    }
    program += "declare void @intrinsic(ptr, ptr, ptr, ptr, ptr, ptr)\n";
    // The host would round bfloats on their way through its registers; AIE only moves their bits.
    program.replace("bfloat", "i16")
}
