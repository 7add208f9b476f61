//! Arithmetic and comparisons, by Python's rules.

use ruff_python_ast::{CmpOp, Operator};

use super::Type;
use super::heap::Value;
use super::interpreter::Interpreter;

impl Interpreter<'_> {
    pub(super) fn binary(
        &mut self,
        left: Value,
        operator: Operator,
        right: Value,
    ) -> Option<Value> {
        match (left, operator, right) {
            (Value::Int(left), _, Value::Int(right)) if operator != Operator::Div => {
                integer(left, operator, right).map(Value::Int)
            }
            (Value::Sequence(id), Operator::Add | Operator::BitOr, _)
            | (_, Operator::Add | Operator::BitOr, Value::Sequence(id)) => {
                let mut items = self.heap.spread(left);
                items.extend(self.heap.spread(right));
                Some(self.heap.sequence(self.heap.sequences[id].kind, items))
            }
            (Value::Sequence(id), Operator::Mult, Value::Int(times)) => {
                let (items, times) = (self.heap.spread(left), usize::try_from(times).ok()?);
                self.heap.spend(items.len().checked_mul(times)?)?;
                Some(
                    self.heap
                        .sequence(self.heap.sequences[id].kind, items.repeat(times)),
                )
            }
            (Value::Dict(_), Operator::BitOr, _) => {
                let dict = self.heap.new_dict();
                self.heap.update(dict, left);
                self.heap.update(dict, right);
                Some(Value::Dict(dict))
            }
            (Value::Str(left), Operator::Add, Value::Str(right)) => {
                let (left, right) = (self.heap.text(left), self.heap.text(right));
                self.heap.spend(left.len() + right.len())?;
                Some(self.heap.string(&format!("{left}{right}")))
            }
            (_, Operator::Add | Operator::Mod, _) if self.heap.type_of(left) == Some(Type::Str) => {
                Some(Value::Unknown(Some(Type::Str)))
            }
            _ => real(left.as_float()?, operator, right.as_float()?).map(Value::Float),
        }
    }

    pub(super) fn compare(&mut self, left: Value, operator: CmpOp, right: Value) -> Option<bool> {
        let order = || left.as_float()?.partial_cmp(&right.as_float()?);
        let identical = || (left.is_known() && right.is_known()).then_some(left == right);
        Some(match operator {
            CmpOp::Eq => self.heap.equal(left, right)?,
            CmpOp::NotEq => !self.heap.equal(left, right)?,
            CmpOp::Lt => order()?.is_lt(),
            CmpOp::LtE => order()?.is_le(),
            CmpOp::Gt => order()?.is_gt(),
            CmpOp::GtE => order()?.is_ge(),
            CmpOp::Is => identical()?,
            CmpOp::IsNot => !identical()?,
            CmpOp::In => self.contains(right, left)?,
            CmpOp::NotIn => !self.contains(right, left)?,
        })
    }

    fn contains(&mut self, container: Value, wanted: Value) -> Option<bool> {
        let mut found = Some(false);
        for item in self.heap.spread(container) {
            match self.heap.equal(item, wanted) {
                Some(true) => return Some(true),
                Some(false) => {}
                None => found = None,
            }
        }
        found
    }
}

pub(super) fn integer(left: i64, operator: Operator, right: i64) -> Option<i64> {
    // Python rounds a quotient down, and gives the remainder the divisor's sign.
    let rounds_down = || Some(left.checked_rem(right)? != 0 && (left < 0) != (right < 0));
    match operator {
        Operator::Add => left.checked_add(right),
        Operator::Sub => left.checked_sub(right),
        Operator::Mult => left.checked_mul(right),
        Operator::FloorDiv => Some(left.checked_div(right)? - i64::from(rounds_down()?)),
        Operator::Mod => Some(left.checked_rem(right)? + if rounds_down()? { right } else { 0 }),
        Operator::Pow => left.checked_pow(right.try_into().ok()?),
        Operator::LShift => left.checked_mul(2_i64.checked_pow(right.try_into().ok()?)?),
        Operator::RShift => left.checked_shr(right.try_into().ok()?),
        Operator::BitAnd => Some(left & right),
        Operator::BitOr => Some(left | right),
        Operator::BitXor => Some(left ^ right),
        Operator::Div | Operator::MatMult => None,
    }
}

fn real(left: f64, operator: Operator, right: f64) -> Option<f64> {
    let result = match operator {
        Operator::Add => left + right,
        Operator::Sub => left - right,
        Operator::Mult => left * right,
        Operator::Div => left / right,
        Operator::Pow => left.powf(right),
        _ => return None,
    };
    result.is_finite().then_some(result)
}
