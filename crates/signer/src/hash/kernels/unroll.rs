/// Repeats `$body` with `$name` bound to each number, so that indices and shifts are constants
/// and arrays stay in registers at any optimisation level.
macro_rules! unroll {
    ($name:ident in [$($number:literal)*] $body:block) => {
        $({
            let $name: usize = $number;
            $body
        })*
    };
}
pub(super) use unroll;
