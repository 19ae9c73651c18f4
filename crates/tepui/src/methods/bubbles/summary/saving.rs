//! Saving summaries, and the two passes that make one, so that parts of the work can be sent elsewhere.

use bytemuck::{cast_slice, pod_collect_to_vec};

use super::batch::Form;
use super::result::{Moments, Summary, coordinates};
use super::sums::Sum;
use super::survey::Survey;
use super::tally::{Cell, FarRow, Tally};
use crate::data::{MAX_ROWS, Metric};
use crate::record::{Record, damaged};
use crate::{Monitor, Result};

pub(crate) fn is_coordinate(value: &f64) -> bool {
    value.abs() <= 1e121
}

pub(crate) fn is_mass(mass: &f64) -> bool {
    *mass > 0.0 && *mass < 1e200
}

impl Form {
    fn save(self, record: &mut Record, prefix: &str) {
        record.put_text(&format!("{prefix}.metric"), self.metric.name());
        record.put_sizes(&format!("{prefix}.shape"), [self.n_bubbles, self.dim]);
    }

    fn load(record: &mut Record, prefix: &str) -> Result<Self> {
        let (name, metric) = (format!("{prefix}.shape"), record.take_text(&format!("{prefix}.metric"))?);
        let shape = record.take_sizes(&name, |shape| matches!(shape, [_, dim] if *dim <= MAX_ROWS as u64))?;
        let form = Self::new(shape[0], Metric::named(&metric, None)?).map_err(|_| damaged(&name))?;
        Ok(Self { dim: shape[1], ..form })
    }

    /// Takes `count` rows out.
    pub(crate) fn take_rows(self, record: &mut Record, name: &str, count: usize) -> Result<Vec<f64>> {
        let len = count.checked_mul(self.dim).filter(|&len| len >= count).ok_or_else(|| damaged(name))?;
        record.take_each(name, len, is_coordinate)
    }
}

impl Summary {
    /// The summary as bytes for another process of the same version. A file should hold a model instead.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut record = Record::default();
        self.save(&mut record, "summary");
        record.put("summary.means", &self.means);
        record.to_bytes()
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let summary = Self::load(&mut Record::from_bytes(bytes)?, "summary", None)?;
        if summary.is_empty() { Err(damaged("summary.moments")) } else { Ok(summary) }
    }

    /// All but the means, which a graph holds already.
    pub(crate) fn save<'a>(&'a self, record: &mut Record<'a>, prefix: &str) {
        let name = |field: &str| format!("{prefix}.{field}");
        self.form.save(record, prefix);
        record.put(&name("moments"), cast_slice::<_, f64>(&self.moments));
        record.put_all(&name("rows"), [self.n_rows, self.n_missing]);
        record.put_all(&name("classes"), self.classes.iter().flat_map(|entry| [entry.0, entry.1 as u32]));
        record.put_all(&name("class_counts"), self.classes.iter().map(|entry| entry.2));
    }

    pub(crate) fn load(record: &mut Record, prefix: &str, means: Option<&[f64]>) -> Result<Self> {
        let (name, form) = (|field: &str| format!("{prefix}.{field}"), Form::load(record, prefix)?);
        let sound = |one: &[f64]| matches!(one, [mass, squares, kept] if is_mass(mass) && (0.0..=1e300).contains(squares) && *kept >= 0.0);
        let moments: Vec<Moments> =
            pod_collect_to_vec(&record.take(&name("moments"), |all: &[f64]| all.chunks(3).all(sound))?);
        let means = match means {
            Some(means) if means.len() == moments.len() * form.dim => means.to_vec(),
            Some(_) => return Err(damaged(&name("moments"))),
            None => form.take_rows(record, &name("means"), moments.len())?,
        };
        let masses = record.take(&name("class_counts"), |all: &[f64]| all.iter().all(is_mass))?;
        let keys = take_class_keys(record, &name("classes"), masses.len(), moments.len())?;
        let classes =
            keys.into_iter().zip(masses).map(|((bubble, class), mass)| (bubble, class, mass)).collect();
        let rows = record.take_each(&name("rows"), 2, |_: &u64| true)?;
        Ok(Self { form, means, moments, classes, n_rows: rows[0], n_missing: rows[1] })
    }
}

fn take_class_keys(
    record: &mut Record,
    name: &str,
    count: usize,
    n_bubbles: usize,
) -> Result<Vec<(u32, i32)>> {
    let sound = |key: &[u32]| (key[0] as usize) < n_bubbles && key[1] as i32 >= 0;
    let keys = record.take(name, |all: &[u32]| all.len() == 2 * count && all.chunks(2).all(sound))?;
    Ok(keys.chunks(2).map(|key| (key[0], key[1] as i32)).collect())
}

impl Survey {
    /// The survey as bytes for another process of the same version.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut record = Record::default();
        self.form.save(&mut record, "survey");
        record.put("survey.hashes", &self.hashes);
        record.put("survey.values", &self.values);
        record.put_all("survey.rows", [self.n_rows]);
        record.to_bytes()
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let record = &mut Record::from_bytes(bytes)?;
        let form = Form::load(record, "survey")?;
        let hashes = record.take("survey.hashes", |hashes: &[u64]| hashes.is_sorted_by(|a, b| a < b))?;
        let values = form.take_rows(record, "survey.values", hashes.len())?;
        let n_rows = record.take_each("survey.rows", 1, |_: &u64| true)?[0];
        Ok(Self { form, size: form.n_seeds(), hashes, values, n_rows })
    }
}

impl Tally {
    /// The tally as bytes for another process of the same version. Before any rows, that is just the seeds.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut record = Record::default();
        self.form.save(&mut record, "tally");
        record.put_all("tally.counts", [self.n_rows, self.n_missing, self.seeds.len() as u64]);
        record.put("tally.seeds", coordinates(&self.seeds));
        record.put("tally.cells", cast_slice::<_, u64>(&self.cells));
        record.put("tally.offsets", cast_slice::<_, u64>(&self.offsets));
        record.put_all("tally.classes", self.classes.keys().flat_map(|key| [key.0, key.1 as u32]));
        record.put_all(
            "tally.class_sums",
            self.classes.values().flat_map(|sum| bytemuck::cast::<_, [u64; 4]>(*sum)),
        );
        let far_rows = self.far_rows.iter();
        record.put_all(
            "far_rows.measures",
            far_rows.clone().flat_map(|far_row| [far_row.reduced, far_row.mass]),
        );
        record.put_all(
            "far_rows.keys",
            far_rows.clone().flat_map(|far_row| [far_row.seed as i32, far_row.class]),
        );
        record.put_all("far_rows.values", far_rows.flat_map(|far_row| far_row.values.iter().copied()));
        record.to_bytes()
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote, and indexes the seeds again.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let record = &mut Record::from_bytes(bytes)?;
        let form = Form::load(record, "tally")?;
        let counts = record.take_each("tally.counts", 3, |_: &u64| true)?;
        let seeds = form.take_rows(record, "tally.seeds", counts[2] as usize)?;
        let (empty, _) = Self::around(form, &seeds, &Monitor::default())?;
        let n = empty.seeds.len();
        let cells: Vec<Cell> = pod_collect_to_vec(&record.take("tally.cells", |_: &[u64]| true)?);
        let sound = |cell: &Cell| {
            [cell.mass, cell.squares, cell.lost].iter().all(Sum::is_sound) && Sum::is_place(cell.place)
        };
        if coordinates(&empty.seeds) != seeds || ![0, n].contains(&cells.len()) || !cells.iter().all(sound) {
            return Err(damaged("tally.cells"));
        }
        let offsets = record.take_each("tally.offsets", 2 * cells.len() * form.dim, |_: &u64| true)?;
        let sums: Vec<Sum> = pod_collect_to_vec(&record.take("tally.class_sums", |_: &[u64]| true)?);
        if !sums.iter().all(Sum::is_sound) {
            return Err(damaged("tally.class_sums"));
        }
        let classes = take_class_keys(record, "tally.classes", sums.len(), cells.len())?
            .into_iter()
            .zip(sums)
            .collect();
        let is_key =
            |key: &[i32]| matches!(*key, [seed, class] if (seed as usize) < cells.len() && class >= -1);
        let keys = record.take("far_rows.keys", |all: &[i32]| all.chunks(2).all(is_key))?;
        let measures = record.take_each("far_rows.measures", keys.len(), |value: &f64| *value > 0.0)?;
        let values = form.take_rows(record, "far_rows.values", keys.len() / 2)?;
        let far_row = |(at, values): (usize, &[f64])| FarRow {
            reduced: measures[2 * at],
            mass: measures[2 * at + 1],
            fade: 1.0,
            seed: keys[2 * at] as u32,
            class: keys[2 * at + 1],
            values: values.to_vec(),
        };
        let (offsets, far_rows) =
            (pod_collect_to_vec(&offsets), values.chunks(form.dim).enumerate().map(far_row).collect());
        Ok(Self { cells, offsets, classes, far_rows, n_rows: counts[0], n_missing: counts[1], ..empty })
    }
}
