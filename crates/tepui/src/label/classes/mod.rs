//! Spreading a few known classes to every item.

mod blend;
mod expansion;
mod harmonic;
mod lapsvm;
mod purity;
mod smoother;
mod suggest;
mod table;

pub(crate) use blend::{BLEND_NEIGHBOURS, blend};
pub(crate) use expansion::expand;
pub(crate) use harmonic::{BASELINE_NEIGHBOURS, MutualGraph, diffusion, gfhf, rmgt};
pub(crate) use lapsvm::{check_lapsvm_size, lapsvm};
pub(crate) use purity::Purity;
pub(crate) use suggest::suggest;
pub(crate) use table::{ClassTable, doubt, normalise};
