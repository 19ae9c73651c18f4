//! The tasks of a fit by blocks, over packets that travel as NumPy arrays.

use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use tepui::Monitor;
use tepui::blocks::{self, Packet, Plan, Workers};

use crate::arrays::Vector;
use crate::clustering::Clustering;
use crate::input::Table;
use crate::params::Params;
use crate::runner::{Runner, exception};

type Given<'py> = PyReadonlyArray1<'py, u64>;
type Made<'py> = Vector<'py, u64>;

fn slices<'a>(packets: &'a [Given]) -> PyResult<Vec<&'a [u64]>> {
    packets.iter().map(|packet| Ok(packet.as_slice()?)).collect()
}

fn arrays(py: Python<'_>, packets: Vec<Packet>) -> Vec<Made<'_>> {
    packets.into_iter().map(|packet| packet.into_pyarray(py)).collect()
}

/// A fit by blocks. It holds only parameters and shapes, and goes along with every task.
#[pyclass(frozen, module = "tepui._native")]
pub struct BlockPlan(Plan);

#[pymethods]
impl BlockPlan {
    #[new]
    fn from_packet(packet: Packet) -> PyResult<Self> {
        Plan::from_packet(&packet).map(Self).map_err(exception)
    }

    fn __getnewargs__(&self) -> (Packet,) {
        (self.0.to_packet(),)
    }

    #[staticmethod]
    fn check(params: Params) -> PyResult<()> {
        params.get::<Option<usize>>("block_size")?;
        Plan::check(&params.read()?).map(drop).map_err(exception)
    }

    #[staticmethod]
    fn partition_shape<'py>(runner: Runner<'py>, params: Params, table: Table) -> PyResult<Made<'py>> {
        let (metric, data) = (params.read()?, table.data()?);
        runner.vector(|| blocks::partition_shape(&data, metric))
    }

    #[staticmethod]
    fn of(params: Params, shapes: Vec<Given>, count: usize, memory: Option<usize>) -> PyResult<Self> {
        let workers = Workers { count, memory, block_size: params.get("block_size")?.flatten() };
        Plan::new(&params.read()?, workers, &slices(&shapes)?).map(Self).map_err(exception)
    }

    /// The clusters that are selected from the tree of such a fit.
    #[staticmethod]
    fn clusters(runner: Runner, params: Params, tree: Given) -> PyResult<Clustering> {
        let (hdbscan, tree) = (params.read()?, tree.as_slice()?);
        runner.run(|monitor| blocks::clusters(tree, &hdbscan, monitor)).map(Clustering)
    }

    #[getter]
    fn n_blocks(&self) -> usize {
        self.0.n_blocks()
    }

    #[getter]
    fn n_regions(&self) -> usize {
        self.0.n_regions()
    }

    #[staticmethod]
    fn neighbor_recall(tree: Given) -> PyResult<f64> {
        blocks::neighbor_recall(tree.as_slice()?).map_err(exception)
    }

    #[getter]
    fn keeps_lists(&self) -> bool {
        self.0.keeps_lists()
    }

    fn split<'py>(&self, runner: Runner<'py>, partition: usize, table: Table) -> PyResult<Vec<Made<'py>>> {
        let data = table.data()?;
        Ok(arrays(runner.py(), runner.run(|_| self.0.split(partition, &data))?))
    }

    fn whole<'py>(&self, runner: Runner<'py>, table: Table) -> PyResult<Made<'py>> {
        let data = table.data()?;
        Ok(runner.run(|monitor| self.0.whole(&data, monitor))?.into_pyarray(runner.py()))
    }

    fn assemble<'py>(
        &self,
        runner: Runner<'py>,
        index: usize,
        pieces: Vec<Given>,
    ) -> PyResult<Vec<Made<'py>>> {
        let pieces = slices(&pieces)?;
        Ok(arrays(runner.py(), runner.run(|monitor| self.0.assemble(index, &pieces, monitor))?.into()))
    }

    /// Runs a task that takes only packets: a list of them for each of its arguments.
    fn run<'py>(&self, runner: Runner<'py>, task: &str, inputs: Vec<Vec<Given>>) -> PyResult<Vec<Made<'py>>> {
        let inputs = inputs.iter().map(|packets| slices(packets)).collect::<PyResult<Vec<_>>>()?;
        let inputs: Vec<&[&[u64]]> = inputs.iter().map(Vec::as_slice).collect();
        let made = runner.run(|monitor| dispatch(&self.0, task, &inputs, monitor).transpose())?;
        let made = made.ok_or_else(|| PyValueError::new_err(format!("no task {task:?} takes these packets")));
        Ok(arrays(runner.py(), made?))
    }
}

fn dispatch(
    plan: &Plan,
    task: &str,
    inputs: &[&[&[u64]]],
    monitor: &Monitor,
) -> Option<tepui::Result<Vec<Packet>>> {
    let packet = match (task, inputs) {
        ("census", [members]) => plan.census(members),
        ("neighbours", [[census], blocks]) => return Some(plan.neighbours(census, blocks, monitor)),
        ("merge_lists", [lists]) => plan.merge_lists(lists),
        ("cores", [[census], [lists]]) => plan.cores(census, lists),
        ("listed_forest", [[lists], cores]) => plan.listed_forest(lists, cores),
        ("merge_forests", [forests]) => plan.merge_forests(forests),
        ("bounds", [[census], [forest]]) => plan.bounds(census, forest),
        ("shortcuts", [[census], [bounds], blocks, cores]) => {
            plan.shortcuts(census, bounds, blocks, cores, monitor)
        }
        ("sample", [[census]]) => plan.sample(census),
        ("pick", [[census], [wanted], [block]]) => plan.pick(census, wanted, block),
        ("regions", [picks]) => plan.regions(picks, monitor),
        ("route", [[census], [regions], [block]]) => {
            return Some(plan.route(census, regions, block, monitor));
        }
        ("search_region", [[census], members]) => return Some(plan.search_region(census, members, monitor)),
        ("probe", [[census], [regions], [block]]) => plan.probe(census, regions, block, monitor),
        ("tally", [[probed], [lists]]) => plan.tally(probed, lists),
        ("loose_ends", [[census], [forest]]) => plan.loose_ends(census, forest),
        ("joined", [[forest], picks, cores]) => plan.joined(forest, picks, cores, monitor),
        ("tree", [[census], [forest], cores, lists, tallies]) => {
            plan.tree(census, forest, cores, lists, tallies)
        }
        _ => return None,
    };
    Some(packet.map(|packet| vec![packet]))
}
