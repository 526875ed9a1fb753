//! The constants and pure functions of Lua 5.1's `math`.

#[derive(Debug, Clone, Copy)]
pub(super) enum Definition {
    Constant(f64),
    Function(Function),
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Function {
    Unary(fn(f64) -> f64),
    Binary(fn(f64, f64) -> f64),
    /// Folds one number or more.
    Fold(fn(f64, f64) -> f64),
}

pub(super) fn definition(name: &str) -> Option<Definition> {
    use Function::{Binary, Fold, Unary};
    Some(Definition::Function(match name {
        "pi" => return Some(Definition::Constant(std::f64::consts::PI)),
        "huge" => return Some(Definition::Constant(f64::INFINITY)),
        "abs" => Unary(f64::abs),
        "acos" => Unary(f64::acos),
        "asin" => Unary(f64::asin),
        "atan" => Unary(f64::atan),
        "atan2" => Binary(f64::atan2),
        "ceil" => Unary(f64::ceil),
        "cos" => Unary(f64::cos),
        "cosh" => Unary(f64::cosh),
        "deg" => Unary(f64::to_degrees),
        "exp" => Unary(f64::exp),
        "floor" => Unary(f64::floor),
        "fmod" => Binary(|dividend, divisor| dividend % divisor),
        "log" => Unary(f64::ln),
        "log10" => Unary(f64::log10),
        "max" => Fold(f64::max),
        "min" => Fold(f64::min),
        "pow" => Binary(f64::powf),
        "rad" => Unary(f64::to_radians),
        "sin" => Unary(f64::sin),
        "sinh" => Unary(f64::sinh),
        "sqrt" => Unary(f64::sqrt),
        "tan" => Unary(f64::tan),
        "tanh" => Unary(f64::tanh),
        _ => return None,
    }))
}

impl Function {
    /// `None` when there are too few arguments. As in Lua, spare ones are ignored.
    pub fn call(self, arguments: &[f64]) -> Option<f64> {
        match (self, arguments) {
            (Self::Unary(function), &[x, ..]) => Some(function(x)),
            (Self::Binary(function), &[x, y, ..]) => Some(function(x, y)),
            (Self::Fold(function), _) => arguments.iter().copied().reduce(function),
            _ => None,
        }
    }
}
