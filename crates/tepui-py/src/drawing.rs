//! The layout of the condensed tree, as tables.

use pyo3::prelude::*;
use tepui::hierarchy::{Icicle, IcicleParams};

use crate::arrays::{Matrix, matrix};
use crate::clustering::Clustering;
use crate::hierarchy::Hierarchy;
use crate::params::Params;
use crate::runner::Runner;

#[derive(FromPyObject)]
pub enum Tree<'py> {
    Plain(Bound<'py, Hierarchy>),
    Marked(Bound<'py, Clustering>),
}

/// The parent, the cluster (either -1 if there is none), the centre, rows of (lambda, mass, width), and how many
/// nodes after the root its own comes.
type Drawn<'py> = (isize, isize, f64, Matrix<'py, f64>, usize);

#[pyfunction]
pub fn icicles<'py>(runner: Runner<'py>, params: Params, tree: Tree) -> PyResult<Vec<Drawn<'py>>> {
    let params: IcicleParams = params.read()?;
    let icicles = match &tree {
        Tree::Plain(hierarchy) => {
            let hierarchy = &hierarchy.get().0;
            runner.run(|_| hierarchy.icicles(&params))
        }
        Tree::Marked(clustering) => {
            let clustering = &clustering.get().0;
            runner.run(|_| clustering.icicles(&params))
        }
    };
    let number = |at: Option<usize>| at.map_or(-1, |at| at as isize);
    let icicles = icicles?;
    let root = icicles[0].node;
    let drawn = |Icicle { node, parent, cluster, centre, outline, .. }| {
        let cells = outline.iter().flat_map(|step| [step.lambda, step.mass, step.width]).collect();
        Ok((
            number(parent),
            number(cluster),
            centre,
            matrix(runner.py(), cells, [outline.len(), 3])?,
            root - node,
        ))
    };
    icicles.into_iter().map(drawn).collect()
}
