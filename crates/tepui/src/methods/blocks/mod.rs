//! HDBSCAN* as pure tasks, for a scheduler to run on many machines.
//!
//! Wide rows are numbered by a hash of their content. So a range of hashes makes a *block* of consecutive
//! items that holds all of their equal rows, and that is a fair sample of the whole. The tile engine's two
//! passes then run on one block or two at a time, and give the very tree that one process finds.
//!
//! Tasks take and give [`Packet`]s. They keep no state, so one that is lost can be run again.
//!
//! | Task | For | Takes |
//! |---|---|---|
//! | [`partition_shape`] | each partition | its rows |
//! | [`Plan::new`] | all | the shapes |
//! | [`split`](Plan::split) | each partition | its rows |
//! | [`assemble`](Plan::assemble) | each block | its piece of each partition |
//! | [`census`](Plan::census) | all | the members of each block |
//! | [`neighbours`](Plan::neighbours) | each block, and each pair | the census |
//! | [`merge_lists`](Plan::merge_lists) | each block | its lists from all pairs |
//! | [`cores`](Plan::cores) | each block | its lists |
//! | [`listed_forest`](Plan::listed_forest) | each block | its lists, and the cores of every block |
//! | [`merge_forests`](Plan::merge_forests), [`bounds`](Plan::bounds) | all | the forests so far |
//! | [`shortcuts`](Plan::shortcuts) | each block | the bounds |
//! | `merge_forests`, `bounds` | all | the forests so far |
//! | `shortcuts` | each pair | the new bounds |
//! | `merge_forests`, [`tree`](Plan::tree) | all | the forests so far |
//!
//! The blocks go alone first because the lists' forest may be in pieces, which bound nothing. After that,
//! about one pair for each block survives for each edge that is still wrong. [`clusters`] selects from the tree.
//!
//! An approximate fit has no task for a pair of blocks. These take the place of `neighbours` and of the `shortcuts`:
//!
//! | Task | For | Takes |
//! |---|---|---|
//! | [`sample`](Plan::sample) | all | the census |
//! | [`pick`](Plan::pick) | each block | the sample |
//! | [`regions`](Plan::regions) | all | the picks |
//! | [`route`](Plan::route), [`probe`](Plan::probe) | each block | the regions |
//! | [`search_region`](Plan::search_region) | each region | what each block routed to it |
//! | [`tally`](Plan::tally) | each block | its lists, and the merged lists of the probes |
//! | [`loose_ends`](Plan::loose_ends) | all | the listed forest |
//! | `pick` | each block | the loose ends |
//! | [`joined`](Plan::joined) | all | the listed forest, and the picks |

mod block;
mod forests;
mod lists;
mod outcome;
mod packet;
mod plan;
mod regions;
mod samples;
mod shuffle;

pub use outcome::{clusters, neighbor_recall};
pub use packet::Packet;
pub use plan::{Plan, Workers, partition_shape};
