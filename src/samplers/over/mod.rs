//! Over-samplers that work from the rows themselves.

mod adasyn;
mod ans;
mod arf;
mod borderline_smote;
mod ccr;
mod cluster_smote;
mod cure_smote;
mod drawing;
mod geometric_smote;
mod geometry;
mod kmeans_smote;
mod linkage;
mod mgs;
mod mwmote;
mod nras;
mod oups;
mod polynom_fit;
mod prowsyn;
pub(crate) mod ros;
mod rsmote;
mod segments;
pub(crate) mod smote;
mod smote_n;
mod smote_nc;
mod somo;
mod svm_smote;
#[cfg(test)]
mod testing;

use super::kind::{SamplerKind, over};
use crate::method::Method;

/// In the order that `list` shows them.
pub(super) fn all() -> Vec<Method<SamplerKind>> {
    vec![
        over::<ros::Ros>(),
        over::<smote::Smote>(),
        over::<borderline_smote::BorderlineSmote>(),
        over::<adasyn::Adasyn>(),
        over::<kmeans_smote::KmeansSmote>(),
        over::<ans::Ans>(),
        over::<ccr::Ccr>(),
        over::<nras::Nras>(),
        over::<cure_smote::CureSmote>(),
        over::<cluster_smote::ClusterSmote>(),
        over::<somo::Somo>(),
        over::<geometric_smote::GeometricSmote>(),
        over::<oups::Oups>(),
        over::<rsmote::Rsmote>(),
        over::<smote_nc::SmoteNc>(),
        over::<smote_n::SmoteN>(),
        over::<svm_smote::SvmSmote>(),
        over::<polynom_fit::PolynomFit>(),
        over::<prowsyn::Prowsyn>(),
        over::<mwmote::Mwmote>(),
        over::<mgs::Mgs>(),
        over::<arf::Arf>(),
    ]
}

/// What nearly every over-sampler's file needs.
mod prelude {
    pub(super) use rand::Rng as _;

    pub(super) use super::{
        drawing::{Quota, by_quota, pick, row_by_row},
        segments::{ForeignNeighbours, Group, capped, foreign_neighbours, outside, push_between},
    };
    pub(super) use crate::{
        Error, Result,
        method::{Context, above, at_least, at_most},
        numeric::Rng,
        preprocess::{Batch, Training},
        samplers::{Generator, OverSampler},
    };
}
