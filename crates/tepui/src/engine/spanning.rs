//! The spanning-tree pass of whichever engine a space has.

use super::choice::Engine;
use super::forest::{Basins, Edge, sort};
use super::kd::{boruvka, pieces_within};
use super::lists::NeighbourLists;
use super::space::Space;
use super::stored::{bridge_pieces, given_crossings};
use super::tiles::{DirectSieve, second_pass};
use crate::{Monitor, Result};

impl Space {
    /// The edges of the minimum spanning tree under mutual reachability, in edge order.
    pub(crate) fn spanning_edges(
        &self,
        lists: &NeighbourLists,
        cores: &[f64],
        monitor: &Monitor,
    ) -> Result<Vec<Edge>> {
        let basins = Basins::find(self, lists, cores);
        match &*self.engine {
            Engine::Kd(tree) => {
                let mut edges = boruvka(self, tree, lists, cores, basins, monitor)?;
                monitor.begin("sorting", 1)?;
                sort(&mut edges);
                Ok(edges)
            }
            Engine::Tiles(sieve) => {
                let forest = basins.listed_forest(self, lists, cores, monitor)?;
                // An edge of the largest distance has a detour through the first item that comes before it.
                let has_detours = self.stretch.is_none() && Some(cores[0]) <= self.points.ceiling();
                let untied = DirectSieve::without_ties(&self.points, 0).filter(|_| has_detours);
                let sieve = untied.as_ref().map_or(&**sieve, |own| own);
                let tree = second_pass(self, sieve, lists, cores, forest, monitor)?;
                self.points.check().map(|()| tree)
            }
            Engine::Graph(_) | Engine::Table => {
                let candidates = given_crossings(self, &basins.basin_of, cores);
                let mut forest = basins.joined_by(candidates);
                bridge_pieces(&mut forest, cores);
                Ok(forest)
            }
        }
    }

    /// Whether [`pieces_within`](Self::pieces_within) applies. For the other engines the whole tree costs no more.
    pub(crate) fn finds_pieces_directly(&self) -> bool {
        matches!(*self.engine, Engine::Kd(_))
    }

    /// The connected components at one reduced radius, without the tree: the number of each core item's, and their count.
    pub(crate) fn pieces_within(
        &self,
        lists: &NeighbourLists,
        cores: &[f64],
        limit: f64,
        monitor: &Monitor,
    ) -> Result<(Vec<u32>, usize)> {
        let Engine::Kd(tree) = &*self.engine else {
            unreachable!("callers ask `finds_pieces_directly` first")
        };
        pieces_within(self, tree, lists, cores, limit, monitor)
    }
}
