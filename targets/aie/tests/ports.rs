//! The register ports that the llvm-aie backend books for each instruction, read off its text.

use lanewright_ir::Target;
use lanewright_targets::aie::AIE2;

/// Each port under AIE2's name, with the cycles after issue in which it is used.
pub fn ports(
    target: Target,
    mnemonic: &str,
    first: &str,
    rest: &str,
) -> Vec<(usize, &'static str)> {
    let is_accumulator = |operand: &str| operand.starts_with("am") || operand.starts_with("bm");
    let address_file = [("p", "P_WM"), ("m", "M_WM"), ("dj", "DJ_WM")]
        .into_iter()
        .find_map(|(file, port)| first.starts_with(file).then_some(port));
    let name = mnemonic.split('.').next().unwrap();
    let mut ports = match name {
        "ret" | "jnz" | "padda" | "paddxm" => vec![],
        "mova" => vec![(0, address_file.unwrap_or("R_WA"))],
        "lda" => vec![(6, address_file.unwrap_or("R_WA"))],
        "mov" | "movxm" => ["RS_WM"].into_iter().chain(address_file).map(|it| (0, it)).collect(),
        "st" => vec![(0, "P_RM")],
        "vlda" => vec![(6, if is_accumulator(first) { "CM_WM" } else { "W_WA" })],
        "vst" => vec![(0, if is_accumulator(first) { "CM_RM" } else { "W_RS" })],
        "vunpack" => vec![(6, "W_RS")],
        "vlt" | "veqz" => vec![(1, "RS_WM")],
        "vshuffle" if target == AIE2 => vec![(1, "W_WM"), (1, "CM_WM")],
        _ if name.starts_with('v') => {
            vec![(1, if is_accumulator(first) { "CM_WM" } else { "W_WM" })]
        }
        _ => vec![(0, "R_WX")],
    };
    ports.extend((name == "mov" && !rest.starts_with('#')).then_some((0, "P_RM")));
    ports.extend((name == "vmov" && is_accumulator(rest)).then_some((0, "CM_RM")));
    ports
}
