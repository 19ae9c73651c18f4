//! Parameters in a record, for a model that goes on using them after it is loaded.

use super::value::{Params, Value};
use crate::Result;
use crate::record::{Field, Record, damaged};

impl Params {
    /// Each value is a field whose type tells its own. `None` is an empty array.
    pub(crate) fn save(&self, record: &mut Record, prefix: &str) {
        for (name, value) in self.iter() {
            let name = format!("{prefix}{name}");
            match value {
                Value::None => record.put_all::<f64>(&name, []),
                Value::Bool(truth) => record.put_all(&name, [u32::from(*truth)]),
                Value::Integer(number) => record.put_all(&name, [*number as u64]),
                Value::Number(number) => record.put_all(&name, [*number]),
                Value::Text(text) => record.put_text(&name, text),
                Value::List(_) | Value::Map(_) | Value::Foreign(_) => {
                    unreachable!("no saved estimator has such a parameter")
                }
            }
        }
    }

    pub(crate) fn load(record: &Record, prefix: &str) -> Result<Self> {
        let mut params = Self::default();
        for (name, field) in
            record.0.iter().filter_map(|(name, field)| Some((name.strip_prefix(prefix)?, field)))
        {
            let value = match field {
                Field::F64(numbers) => numbers.first().map_or(Value::None, |&number| Value::Number(number)),
                Field::U32(truth) => Value::Bool(**truth == [1]),
                Field::U64(numbers) if numbers.len() == 1 => Value::Integer(numbers[0] as i64),
                Field::Text(text) => Value::Text(text.clone()),
                _ => return Err(damaged(&format!("{prefix}{name}"))),
            };
            params.0.insert(name.into(), value);
        }
        Ok(params)
    }
}
