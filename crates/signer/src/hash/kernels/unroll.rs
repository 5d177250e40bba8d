/// Repeats `$body` with the constant `$name` set to each number, so that indices and shifts are
/// constants and arrays stay in registers.
macro_rules! unroll {
    ($name:ident in [$($number:literal)*] $body:block) => {
        $({
            const $name: usize = $number;
            $body
        })*
    };
}
pub(super) use unroll;
