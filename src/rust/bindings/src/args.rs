//! Typed views of the named lists that R passes in.
//!
//! R code has checked the user's input, so a wrong type here is a fault in carenet.

use carenet_core::error::{Error, Result};
use extendr_api::{List, Robj};

pub struct Args(Vec<(&'static str, Robj)>);

impl Args {
    pub fn new(list: &Robj) -> Result<Self> {
        let list = List::try_from(list).map_err(|_| mistyped("args", "a list"))?;
        Ok(Self(list.iter().collect()))
    }

    /// Whether `name` is present and not `NULL`.
    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_ok()
    }

    pub fn get(&self, name: &str) -> Result<&Robj> {
        use extendr_api::Rinternals;
        self.0
            .iter()
            .find(|(key, value)| *key == name && !value.is_null())
            .map(|(_, value)| value)
            .ok_or_else(|| mistyped(name, "given"))
    }

    pub fn doubles(&self, name: &str) -> Result<&[f64]> {
        let values = self.get(name)?.as_real_slice();
        values.ok_or_else(|| mistyped(name, "a double vector"))
    }

    pub fn integers(&self, name: &str) -> Result<&[i32]> {
        let values = self.get(name)?.as_integer_slice();
        values.ok_or_else(|| mistyped(name, "an integer vector"))
    }

    pub fn number(&self, name: &str) -> Result<f64> {
        f64::try_from(self.get(name)?).map_err(|_| mistyped(name, "one number"))
    }

    pub fn count(&self, name: &str) -> Result<usize> {
        usize::try_from(self.get(name)?).map_err(|_| mistyped(name, "one count"))
    }

    pub fn flag(&self, name: &str) -> Result<bool> {
        let value = self.get(name)?.as_bool();
        value.ok_or_else(|| mistyped(name, "TRUE or FALSE"))
    }

    pub fn text(&self, name: &str) -> Result<&str> {
        let value = self.get(name)?.as_str();
        value.ok_or_else(|| mistyped(name, "one string"))
    }

    /// A list of named lists.
    pub fn lists(&self, name: &str) -> Result<Vec<Args>> {
        let list = List::try_from(self.get(name)?).map_err(|_| mistyped(name, "a list"))?;
        list.values().map(|item| Self::new(&item)).collect()
    }
}

pub fn mistyped(name: &str, expected: &str) -> Error {
    Error::Internal(format!("`{name}` must be {expected}"))
}
