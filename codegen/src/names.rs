//! Function names. One rule serves every language, so a name never needs quoting.

use lanewright_ir::RequestError;

pub const DEFAULT_NAME: &str = "permute";
const MAX_NAME_BYTES: usize = 200;

/// C's and C++'s keywords, and the other names that no function of theirs can have.
const RESERVED: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch \
    char char8_t char16_t char32_t class co_await co_return co_yield compl concept const \
    const_cast consteval constexpr constinit continue decltype default delete do double \
    dynamic_cast else enum explicit export extern false float for friend goto if inline int long \
    main mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected \
    public register reinterpret_cast requires restrict return short signed sizeof static \
    static_assert static_cast std struct switch template this thread_local throw true try typedef \
    typeid typename typeof union unsigned using virtual void volatile wchar_t while xor xor_eq NULL";

/// Accepts an identifier that C and C++ leave to the programmer.
pub fn check_name(name: &str) -> Result<(), RequestError> {
    if name.len() > MAX_NAME_BYTES {
        let detail = format!("is longer than {MAX_NAME_BYTES} bytes");
        return Err(RequestError::invalid("function_name", detail));
    }
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let cause = match name.as_bytes() {
        [] => "is empty",
        [b'0'..=b'9', ..] => "starts with a digit",
        bytes if !bytes.iter().all(in_word) => "may hold only ASCII letters, digits and `_`",
        [b'_', b'_' | b'A'..=b'Z', ..] => "is reserved for compilers",
        _ if RESERVED.split(' ').any(|word| word == name) => "is reserved in C or C++",
        _ => return Ok(()),
    };
    Err(refusal(name, cause))
}

pub(super) fn refusal(name: &str, cause: &str) -> RequestError {
    RequestError::invalid("function_name", format!("{name:?} {cause}"))
}
