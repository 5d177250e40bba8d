//! Home folders that earlier releases wrote.

mod making;
mod paying;

use crate::support::old_homes::Release;
use crate::support::scene::*;
use crate::support::*;
