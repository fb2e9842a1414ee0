//! The small data sets inside the program.

use bytes::Bytes;
use rand::Rng;

use crate::{Error, Result, error::unknown, numeric::Seed};

/// A data set that can be named in a spec without a file.
#[derive(Debug)]
pub(crate) struct Shipped {
    /// Its name in a spec.
    pub name: &'static str,
    /// Who made it.
    pub credit: &'static str,
    content: fn() -> Bytes,
}

macro_rules! file {
    ($name:literal, $credit:expr) => {
        Shipped {
            name: $name,
            credit: $credit,
            content: || Bytes::from_static(include_bytes!(concat!("../../experiments/data/", $name, ".csv"))),
        }
    };
}

const YEAST: &str = "KEEL, from UCI Yeast (K. Nakai, P. Horton)";
const NASA: &str = "PROMISE, from the NASA Metrics Data Program (donor T. Menzies)";

static SHIPPED: [Shipped; 15] = [
    Shipped { name: "artificial", credit: "Two Gaussians, after Zhai, Qi and Shen (2022)", content: artificial },
    file!("bupa", "KEEL, from UCI Liver Disorders (BUPA Medical Research Ltd.; donor R. Forsyth)"),
    file!("cm1", NASA),
    file!("ecoli2", "KEEL, from UCI Ecoli (K. Nakai, P. Horton)"),
    file!("glass0", "KEEL, from UCI Glass Identification (B. German; donor V. Spiehler)"),
    file!("hepatitis", "UCI Hepatitis (donor G. Gong, via B. Cestnik)"),
    file!("iris0", "KEEL, from UCI Iris (R. A. Fisher)"),
    file!("pc1", NASA),
    file!("pima", "KEEL, from UCI Pima Indians Diabetes (NIDDK; donor V. Sigillito)"),
    file!("segment0", "KEEL, from UCI Image Segmentation (Vision Group, University of Massachusetts)"),
    file!("vowel0", "KEEL, from UCI Vowel (D. Deterding, M. Niranjan, T. Robinson)"),
    file!("wine", "UCI Wine (M. Forina et al.; donor S. Aeberhard)"),
    file!("yeast3", YEAST),
    file!("yeast4", YEAST),
    file!("yeast6", YEAST),
];

/// The data sets inside the program, in alphabetical order.
pub(crate) fn shipped() -> &'static [Shipped] {
    &SHIPPED
}

pub(super) fn bytes(name: &str) -> Result<Bytes> {
    let found = SHIPPED.iter().find(|set| set.name == name);
    found
        .map(|set| (set.content)())
        .ok_or_else(|| Error::input(unknown("data set", name, SHIPPED.iter().map(|s| s.name))))
}

/// Unit Gaussians: 10,000 rows round (0, 0) and 100 round (2, 2). Rounding makes them the same on every platform.
fn artificial() -> Bytes {
    let mut rng = Seed(2022).rng();
    let mut text = String::from("x1,x2,class\n");
    for (class, rows, centre) in [("negative", 10_000, 0.0), ("positive", 100, 2.0)] {
        for _ in 0..rows {
            let [x1, x2] = [(); 2].map(|()| centre + rng.sample::<f64, _>(rand_distr::StandardNormal));
            text += &format!("{x1:.6},{x2:.6},{class}\n");
        }
    }
    text.into()
}
