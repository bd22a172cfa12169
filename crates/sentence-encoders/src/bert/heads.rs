//! Naming attention heads. People count layers and heads from 1.

use std::fmt;
use std::str::FromStr;

use super::Error;

/// One attention head. It displays as `layer.head`, counted from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Head {
    /// The layer, counted from 0.
    pub layer: usize,
    /// The head within its layer, counted from 0.
    pub head: usize,
}

impl fmt::Display for Head {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{}", self.layer + 1, self.head + 1)
    }
}

/// Some heads, read from a list such as `3.10,12`: the tenth head of layer 3, and all of layer 12.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Heads(Vec<(usize, Option<usize>)>);

impl Heads {
    /// Lists the heads one by one, for a model with the given number of layers and of heads in each.
    pub fn within(&self, [layers, heads]: [usize; 2]) -> Result<Vec<Head>, Error> {
        if self.0.iter().any(|&(layer, head)| layer >= layers || head >= Some(heads)) {
            let problem = format!("the model has only {layers} layers of {heads} heads");
            return Err(Error::Setting(problem));
        }
        let each = |&(layer, head): &(usize, Option<usize>)| {
            head.map_or(0..heads, |head| head..head + 1).map(move |head| Head { layer, head })
        };
        Ok(self.0.iter().flat_map(each).collect())
    }
}

impl FromIterator<Head> for Heads {
    fn from_iter<I: IntoIterator<Item = Head>>(heads: I) -> Self {
        Self(heads.into_iter().map(|Head { layer, head }| (layer, Some(head))).collect())
    }
}

impl FromStr for Heads {
    type Err = Error;

    fn from_str(list: &str) -> Result<Self, Error> {
        let place = |text: &str| text.trim().parse::<usize>().ok()?.checked_sub(1);
        let item = |item: &str| {
            let found = match item.split_once('.') {
                Some((layer, head)) => place(layer).zip(place(head).map(Some)),
                None => place(item).map(|layer| (layer, None)),
            };
            found.ok_or_else(|| {
                Error::Setting(format!("`{item}` is not LAYER or LAYER.HEAD, counted from 1"))
            })
        };
        list.split(',').map(item).collect::<Result<_, _>>().map(Self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_names_heads_and_whole_layers_that_the_model_has() {
        let heads = |list: &str| list.parse::<Heads>()?.within([3, 2]);
        let names: Vec<_> = heads("1.2, 3").unwrap().iter().map(Head::to_string).collect();
        assert_eq!(names, ["1.2", "3.1", "3.2"]);
        assert!(
            ["0", "1.0", "4", "1.3", "1-2", "", "1.1.1"].iter().all(|list| heads(list).is_err())
        );
    }
}
