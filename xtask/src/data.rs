//! `cargo xtask data`.

use std::io::{self, Write};

use anyhow::{Result, bail, ensure};
use clap::{Args, Subcommand};
use compsem_datasets::{Error, Located, Set, Store, StoreOptions};
use serde_json::json;

use crate::checkout;

#[derive(Args)]
pub(crate) struct Data {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    options: StoreOptions,
}

#[derive(Subcommand)]
enum Action {
    /// Show each set, its terms, and where it is
    List {
        /// Print a JSON object for each set
        #[arg(long)]
        json: bool,
    },
    /// Download the official sets, unless complete copies are here
    Fetch {
        /// The sets to fetch [default: all]
        sets: Vec<String>,
    },
    /// Check the files that are here against their checksums
    Verify {
        /// The sets to check [default: all that are here]
        sets: Vec<String>,
    },
}

impl Data {
    pub(crate) fn run(self) -> Result<()> {
        let store = Store::open(&self.options, checkout::root())?;
        match self.action {
            Action::List { json } => list(&store, json),
            Action::Fetch { sets } => for_each(&store, &sets, |name| fetch(&store, name)),
            Action::Verify { sets } => {
                for_each(&store, &sets, |name| verify(&store, name, !sets.is_empty()))
            }
        }
    }
}

fn list(store: &Store, as_json: bool) -> Result<()> {
    for (name, set) in store.sets() {
        let status = describe_location(store.locate(name)?.as_ref());
        let Set { title, citation, licence, url, .. } = set;
        let entry = if as_json {
            let object = json!({
                "name": name, "status": status, "title": title, "citation": citation, "licence": licence, "url": url,
            });
            object.to_string()
        } else {
            let source =
                url.as_deref().unwrap_or("It has no download: you can supply it with --mirror.");
            format!("{name}: {status}\n  {title}\n  {citation}\n  Licence: {licence}\n  {source}")
        };
        writeln!(io::stdout(), "{entry}")?;
    }
    Ok(())
}

fn describe_location(copy: Option<&Located>) -> String {
    match copy.map(|copy| (copy.is_cached(), copy.caveat())) {
        None => "missing".to_owned(),
        Some((true, _)) => "complete, in the cache".to_owned(),
        Some((false, None)) => "complete, in the mirror".to_owned(),
        Some((false, Some(caveat))) => format!("partial ({caveat})"),
    }
}

fn fetch(store: &Store, name: &str) -> Result<String> {
    match store.fetch(name) {
        Err(error @ Error::Download { .. }) => {
            bail!("{error}. A copy of your own goes in {}", store.place_for_copy(name)?)
        }
        copy => Ok(describe_location(Some(&copy?))),
    }
}

fn verify(store: &Store, name: &str, is_needed: bool) -> Result<String> {
    let Some(copy) = store.locate(name)? else {
        ensure!(!is_needed, "missing; run `cargo xtask data fetch {name}`");
        return Ok(describe_location(None));
    };
    match copy.verify() {
        Ok([checked, files]) if checked == files => Ok("ok".to_owned()),
        Ok([checked, files]) => {
            Ok(format!("{checked} of {files} files ok; the others have no known checksum"))
        }
        Err(error @ Error::Damaged(_)) => bail!("{error}; run `cargo xtask data fetch {name}`"),
        Err(error) => Err(error.into()),
    }
}

/// Runs `action` on each chosen set. It goes on after a failure, so that one dead link does not
/// hold up the other sets.
fn for_each(
    store: &Store,
    chosen: &[String],
    action: impl Fn(&str) -> Result<String>,
) -> Result<()> {
    let is_default = |(name, set): &(&str, &Set)| {
        chosen.is_empty() && (set.url.is_some() || matches!(store.locate(name), Ok(Some(_))))
    };
    let all = store.sets().filter(is_default).map(|(name, _)| name);
    let mut failed = Vec::new();
    for name in all.chain(chosen.iter().map(String::as_str)) {
        match action(name) {
            Ok(status) => writeln!(io::stdout(), "{name}: {status}")?,
            Err(error) => {
                eprintln!("{name}: {error:#}");
                failed.push(name);
            }
        }
    }
    ensure!(failed.is_empty(), "failed for {}", failed.join(", "));
    Ok(())
}
