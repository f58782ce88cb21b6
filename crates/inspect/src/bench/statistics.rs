//! What repeated measurements of one thing say about it.

/// Student's t for a two-sided 99.9% interval, which is the level that JMH reports, by degrees of freedom.
const T_VALUES: &[(usize, f64)] = &[
    (1, 636.619),
    (2, 31.599),
    (3, 12.924),
    (4, 8.610),
    (5, 6.869),
    (6, 5.959),
    (7, 5.408),
    (8, 5.041),
    (9, 4.781),
    (10, 4.587),
    (12, 4.318),
    (14, 4.140),
    (19, 3.883),
    (24, 3.745),
    (29, 3.659),
    (49, 3.500),
    (99, 3.392),
];

/// With no values, every figure is NaN.
#[derive(Clone, Debug, Default)]
pub struct Sample {
    pub values: Vec<f64>,
}

impl FromIterator<f64> for Sample {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        Self { values: values.into_iter().collect() }
    }
}

impl Sample {
    pub fn mean(&self) -> f64 {
        self.values.iter().sum::<f64>() / self.values.len() as f64
    }

    pub fn geometric_mean(&self) -> f64 {
        Self::from_iter(self.values.iter().map(|value| value.ln())).mean().exp()
    }

    /// The value that this fraction of the way separates from the least to the greatest.
    pub fn quantile(&self, fraction: f64) -> f64 {
        let mut sorted = self.values.clone();
        sorted.sort_by(f64::total_cmp);
        let Some(last) = sorted.len().checked_sub(1) else { return f64::NAN };
        let place = fraction * last as f64;
        let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
        below + (above - below) * place.fract()
    }

    pub fn median(&self) -> f64 {
        self.quantile(0.5)
    }

    /// Half the range, as a fraction of the median.
    pub fn spread(&self) -> f64 {
        (self.quantile(1.0) - self.quantile(0.0)) / 2.0 / self.median()
    }

    /// Half the width of the mean's 99.9% confidence interval, or a little more. One value gives none.
    pub fn error(&self) -> Option<f64> {
        let (count, mean) = (self.values.len(), self.mean());
        let (_, t) = T_VALUES.iter().rfind(|(freedom, _)| *freedom < count)?;
        let variance = self.values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1) as f64;
        Some(t * (variance / count as f64).sqrt())
    }
}

#[cfg(test)]
mod tests {
    use super::Sample;

    #[test]
    fn summarises_a_sample() {
        let sample = Sample::from_iter([8.0, 2.0, 4.0, 1.0, 16.0]);
        assert_eq!([sample.mean(), sample.median(), sample.quantile(0.875), sample.spread()], [6.2, 4.0, 12.0, 1.875]);
        assert!((sample.geometric_mean() - 4.0).abs() < 1e-9);
        assert!((sample.error().unwrap() - 23.485).abs() < 1e-3);
        assert_eq!(Sample::from_iter([1.0]).error(), None);
    }
}
