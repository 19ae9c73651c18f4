//! The Rust side of `bench/run breadth`: `breadth FEATURE WARM_UP FOLDER SECONDS`.
//!
//! It runs a feature on the rows of one folder, and then times it on those of another. It prints the best time in
//! seconds, the megabytes that the first run added, and the sum of the result.

mod features;

use std::error::Error;
use std::fs;
use std::time::Instant;

use features::Inputs;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// As in `bench/timing.py`.
const RUNS: usize = 30;

fn main() -> Result<()> {
    let [_, feature, warm_up, folder, seconds] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: breadth FEATURE WARM_UP FOLDER SECONDS".into());
    };
    features::prepare(feature, &Inputs::read(warm_up.into())?)?()?;
    let (inputs, allowed): (_, f64) = (Inputs::read(folder.into())?, seconds.parse()?);
    let run = features::prepare(feature, &inputs)?;
    let timed = || -> Result<(f64, f64)> {
        let start = Instant::now();
        Ok((run()?, start.elapsed().as_secs_f64()))
    };

    reset_peak()?;
    let before = peak_megabytes()?;
    let (sum, first) = timed()?;
    let (megabytes, mut times) = (peak_megabytes()? - before, vec![first]);
    while times.len() < RUNS && times.iter().sum::<f64>() < allowed {
        times.push(timed()?.1);
    }
    println!("{} {megabytes} {sum}", times.into_iter().fold(first, f64::min));
    Ok(())
}

/// Forgets earlier peaks, and gives back freed memory, which a run would otherwise reuse unseen.
fn reset_peak() -> Result<()> {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        // SAFETY: this is glibc's signature, and the function takes any value.
        unsafe extern "C" {
            safe fn malloc_trim(pad: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
    Ok(fs::write("/proc/self/clear_refs", "5")?)
}

fn peak_megabytes() -> Result<f64> {
    let status = fs::read_to_string("/proc/self/status")?;
    let kilobytes = status.split_whitespace().skip_while(|&word| word != "VmHWM:").nth(1);
    Ok(kilobytes.ok_or("the system does not give the peak memory")?.parse::<f64>()? * 1024.0 / 1e6)
}
