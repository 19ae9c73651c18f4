//! The last stage: flat clusters of the rows, and what follows from them for new rows, soft membership and noise.

mod assign;
mod cut;
mod groups;
mod guided;
mod layers;
mod lineage;
mod membership;
mod nesting;
mod partition;
mod prediction;
mod representatives;
mod result;
mod saving;
mod selection;
mod topics;

pub(crate) use assign::assigning;
pub use guided::Obstacle;
pub use layers::Layers;
pub(crate) use lineage::inherited;
pub use lineage::{Change, ChangeKind, Numbering, Overlaps};
pub use partition::Cluster;
pub(crate) use partition::Partition;
pub use prediction::{Prediction, TopMemberships};
pub use result::Clustering;
pub(crate) use topics::TOPIC_NEIGHBOURS;
