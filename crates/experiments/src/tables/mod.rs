//! One module for each table. Published figures are data in these modules and nowhere else.

mod snli;
mod synthetic;

use compsem_datasets::Store;
use compsem_training::Schedule;

use crate::job::{Inputs, Job};
use crate::table::Table;
use crate::{Error, Profile, Settings};

type Planner = fn(&Settings, &Store) -> Result<Table<Job>, Error>;

const TABLES: [(&str, Planner); 2] = [(snli::NAME, snli::plan), (synthetic::NAME, synthetic::plan)];

/// The names that [`Settings::only`] takes.
pub fn table_names() -> Vec<&'static str> {
    TABLES.iter().map(|(name, _)| *name).collect()
}

pub(crate) fn plan(settings: &Settings, store: &Store) -> Result<Vec<Table<Job>>, Error> {
    if let Some(unknown) = settings.only.iter().find(|name| !table_names().contains(&name.as_str()))
    {
        return Err(Error::UnknownTable(unknown.clone()));
    }
    let chosen = TABLES.iter().filter(|(name, _)| {
        settings.only.is_empty() || settings.only.iter().any(|only| only == name)
    });
    chosen.map(|(_, plan)| plan(settings, store)).collect()
}

fn schedule(settings: &Settings, inputs: &Inputs, quick_epochs: usize) -> Schedule {
    let mut schedule = Schedule::default();
    schedule.seed = settings.seed;
    schedule.epochs = match settings.profile {
        Profile::Quick => quick_epochs,
        Profile::Standard => 10,
        Profile::Full => 30,
    };
    // Enough points for a curve, however small the data.
    schedule.check_every = schedule.check_every.min(inputs.train.len() / 4).max(1);
    schedule
}
