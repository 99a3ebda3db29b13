//! Runs the header of a counted loop by C's rules, to learn whether it is defined and short.

use super::value::Type;

/// The most trips of one loop.
const MAX_TRIPS: usize = 70;

/// Where a loop tests and steps its counter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// `for (; i < n; i += step) body`
    For,
    /// `do body while ((i += step) < n)`
    Do,
    /// `while (i++ < n) body`
    While,
}

/// What is the same each time that a loop is entered.
pub struct Header {
    pub form: Form,
    pub counter: Type,
    pub bound: Type,
    pub comparison: &'static str,
    pub step: i128,
}

impl Header {
    /// The counter's value in each trip, or `None` if it overflows or takes too many.
    pub fn trips(&self, start: i128, bound: i128) -> Option<Vec<i128>> {
        let (mut values, mut counter) = (Vec::new(), start);
        while values.len() <= MAX_TRIPS {
            let goes_on = self.holds(counter, bound) || (self.form == Form::Do && values.is_empty());
            if !goes_on && self.form != Form::While {
                return Some(values);
            }
            let next = self.stepped(counter)?;
            if !goes_on {
                return Some(values);
            }
            values.push(if self.form == Form::While { next } else { counter });
            counter = next;
        }
        None
    }

    fn holds(&self, counter: i128, bound: i128) -> bool {
        let common = self.counter.common(self.bound);
        let order = common.wrap(counter).cmp(&common.wrap(bound));
        match self.comparison {
            "<" => order.is_lt(),
            "<=" => order.is_le(),
            ">" => order.is_gt(),
            ">=" => order.is_ge(),
            _ => order.is_ne(),
        }
    }

    /// A counter narrower than `int` is stepped as an `int`, so it wraps round even if it is signed.
    fn stepped(&self, counter: i128) -> Option<i128> {
        let (sum, ty) = (counter + self.step, self.counter.promoted());
        (!ty.is_signed() || ty.range().contains(sum)).then(|| self.counter.wrap(sum))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn header(form: Form, ty: Type, comparison: &'static str, step: i128) -> Header {
        Header { form, counter: ty, bound: ty, comparison, step }
    }

    #[test]
    fn each_form_has_its_own_trips() {
        let trips = |form, bound| header(form, Type::INT, "<", 1).trips(0, bound);
        assert_eq!(trips(Form::For, 2), Some(vec![0, 1]));
        assert_eq!(trips(Form::While, 2), Some(vec![1, 2]));
        assert_eq!(trips(Form::Do, 0), Some(vec![0]));
    }

    #[test]
    fn only_an_unsigned_counter_may_wrap_round() {
        let (signed, unsigned) = (i32::MAX.into(), u32::MAX.into());
        assert_eq!(header(Form::For, Type::INT, "<=", 1).trips(signed, signed), None);
        assert_eq!(header(Form::For, Type::UNSIGNED, "!=", 1).trips(unsigned, 1), Some(vec![unsigned, 0]));
    }
}
