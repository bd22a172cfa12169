//! The flags of `compsem train` as TOML: `learning-rate = 0.01` is `--learning-rate 0.01`.

use std::any::TypeId;
use std::ffi::{OsStr, OsString};
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command, CommandFactory, FromArgMatches};
use compsem_files::{check_version, read_text};
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use super::Train;
use crate::Arguments;

const TRAIN: &str = "train";
const VERSION_KEY: &str = "format_version";
const FORMAT_VERSION: u64 = 1;
const MAX_BYTES: usize = 1 << 20;
/// The flags that belong to one call, and not to the run.
const NOT_SAVED: [&str; 8] =
    ["config", "overwrite", "json", "help", "cache", "mirror", "catalogue", "offline"];

pub(super) fn train_command() -> Command {
    let mut command = Arguments::command();
    // This gives it the global flags too.
    command.build();
    command.find_subcommand(TRAIN).expect("it is a subcommand").clone()
}

/// Whether `flag` names the file `path`. `--pretrained` may name a model on the hub instead.
fn is_path(flag: &Arg, path: &Path) -> bool {
    flag.get_value_parser().type_id() == TypeId::of::<PathBuf>()
        || (flag.get_id() == "pretrained" && path.exists())
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// A value as it would be typed.
pub(crate) fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

pub(crate) fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<T> {
    toml::from_str(&read_text(path, MAX_BYTES)?).with_context(|| path.display().to_string())
}

/// Spells each key as its flag, and makes paths absolute from the folder of `file`.
pub(crate) fn normalise(mut settings: Table, file: &Path) -> Result<Table> {
    // A file that a person wrote need not state a version.
    if let Some(version) = settings.remove(VERSION_KEY) {
        let version = version.as_integer().and_then(|version| version.try_into().ok());
        check_version(file, version, FORMAT_VERSION)?;
    }
    let command = train_command();
    let file = path::absolute(file)?;
    let mut normal = Table::new();
    for (key, mut value) in settings {
        let name = key.to_lowercase().replace('_', "-");
        let is_named = |flag: &&Arg| flag.get_long() == Some(&name);
        let flag =
            command.get_arguments().find(is_named).filter(|_| !matches!(&*name, "config" | "help"));
        let flag =
            flag.with_context(|| format!("`{key}` is not a setting: see `compsem train --help`"))?;
        if value.is_bool() && flag.get_action().takes_values() {
            value = value.to_string().into();
        }
        let absolute = |item| file.parent().unwrap_or(&file).join(as_text(item));
        let paths: Vec<PathBuf> = items(&value).iter().map(absolute).collect();
        if paths.iter().any(|path| is_path(flag, path)) {
            value = Vec::from_iter(paths.iter().map(|path| path.display().to_string())).into();
        }
        ensure!(normal.insert(name.clone(), value).is_none(), "`{name}` is given twice");
    }
    Ok(normal)
}

/// Parses `typed` and then the flags for [normalised](normalise) `settings`.
pub(crate) fn parse_with(
    typed: impl IntoIterator<Item = impl Into<OsString>>,
    settings: &Table,
) -> Result<ArgMatches> {
    let flag = |(key, value): (&String, &Value)| match value {
        Value::Boolean(is_set) => is_set.then(|| format!("--{key}").into()),
        _ => Some(format!("--{key}={}", as_text(value)).into()),
    };
    let pairs =
        settings.iter().flat_map(|(key, value)| items(value).iter().map(move |item| (key, item)));
    let arguments = typed.into_iter().map(Into::into).chain(pairs.filter_map(flag));
    Arguments::command().try_get_matches_from(arguments).map_err(|error| {
        let text = error.to_string();
        anyhow!("{}", text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default())
    })
}

/// The flags of a call, with those from its `--config` file.
pub(crate) struct Given {
    pub(crate) matches: ArgMatches,
    /// Whether compsem wrote that file. It then lists settings whether or not the model uses them.
    pub(super) is_stored: bool,
}

/// The flags among `matches` that their run of `compsem train` would not use, with the reasons.
pub(crate) fn unused_in(matches: &ArgMatches) -> Result<Vec<(String, String)>> {
    let train = matches.subcommand_matches(TRAIN).expect("it is training");
    Ok(Train::from_arg_matches(train)?.unused_flags(train))
}

/// Adds what the `--config` file sets and the command line does not.
pub(crate) fn with_config_file(matches: ArgMatches) -> Result<Given> {
    let train = matches.subcommand_matches(TRAIN);
    let Some((train, file)) = train.zip(train.and_then(|train| train.get_one::<PathBuf>("config")))
    else {
        return Ok(Given { matches, is_stored: false });
    };
    let blame = || file.display().to_string();
    let written: Table = read_toml(file)?;
    let is_stored = written.contains_key(VERSION_KEY);
    let mut settings = normalise(written, file).with_context(blame)?;
    let command = train_command();
    let is_typed = |flag: &&Arg| {
        flag.get_id() != "help"
            && train.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine)
    };
    for typed in command.get_arguments().filter(is_typed).filter_map(Arg::get_long) {
        settings.remove(typed);
    }
    let parse = |settings: &Table| parse_with(std::env::args_os(), settings).with_context(blame);
    if is_stored {
        for (flag, _) in unused_in(&parse(&settings)?)? {
            settings.remove(&flag);
        }
    }
    Ok(Given { matches: parse(&settings)?, is_stored })
}

/// A file for `--config` that repeats this run.
pub(super) fn to_toml(train: &ArgMatches) -> Result<String> {
    let mut settings = Table::new();
    for flag in train_command().get_arguments() {
        let id = flag.get_id().as_str();
        if !NOT_SAVED.contains(&id)
            && let Some(key) = flag.get_long()
            && let Some(texts) = train.get_raw(id)
        {
            let mut values = texts.map(|text| as_value(flag, text)).collect::<Result<Vec<_>>>()?;
            let value = if values.len() == 1 { values.remove(0) } else { values.into() };
            settings.insert(key.to_owned(), value);
        }
    }
    Ok(with_version(&settings))
}

/// The TOML value that gives `flag` exactly this `text` again.
fn as_value(flag: &Arg, text: &OsStr) -> Result<Value> {
    if is_path(flag, text.as_ref()) {
        return Ok(path::absolute(text)?.display().to_string().into());
    }
    let text = text.display().to_string();
    let is_switch = !flag.get_action().takes_values();
    let is_plain =
        |value: &Value| value.is_integer() || value.is_float() || (value.is_bool() && is_switch);
    let plain = text.parse().ok().filter(|value| is_plain(value) && as_text(value) == text);
    Ok(plain.unwrap_or(text.into()))
}

pub(crate) fn with_version(settings: &Table) -> String {
    format!("{VERSION_KEY} = {FORMAT_VERSION}\n{settings}")
}
