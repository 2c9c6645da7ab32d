//! Routes, which copy what one queue is given into others.

use acltdtQueueRouteParamType as Parameter;
use acltdtQueueRouteQueryInfoParamType as QueryParameter;
use acltdtQueueRouteQueryMode as Mode;

use super::broker::{Broker, with_broker};
use super::value::{read_value, store_value};
use crate::libraries::queues::Api;
use crate::prelude::*;

#[derive(Clone, Copy)]
struct Route {
    from: u32,
    to: u32,
    is_bound: bool,
}

static ROUTES: Objects<Route, acltdtQueueRoute> =
    Objects::new("route", ACL_ERROR_INVALID_PARAM).destroyed_by("acltdtDestroyQueueRoute");
static LISTS: Objects<Vec<Route>, acltdtQueueRouteList> =
    Objects::new("routeList", ACL_ERROR_INVALID_PARAM).destroyed_by("acltdtDestroyQueueRouteList").called("route list");
/// The mode, the source and the destination, once they are set.
static QUERIES: Objects<[Option<u32>; 3], acltdtQueueRouteQueryInfo> =
    Objects::new("queryInfo", ACL_ERROR_INVALID_PARAM)
        .destroyed_by("acltdtDestroyQueueRouteQueryInfo")
        .called("route filter");

/// Describes a route that is not bound.
#[entry(acl_tdt_queue)]
pub fn acltdtCreateQueueRoute(srcId: u32, dstId: u32) -> *mut acltdtQueueRoute {
    ROUTES.insert(Route { from: srcId, to: dstId, is_bound: false })
}

/// Destroys the description.
#[entry(acl_tdt_queue)]
pub fn acltdtDestroyQueueRoute(qRoute: *const acltdtQueueRoute) -> Reply {
    ROUTES.remove(qRoute).map(drop)
}

/// The route's source, destination or status, of 32 bits each.
#[entry(acl_tdt_queue)]
pub fn acltdtGetQueueRouteParam(
    qRoute: *const acltdtQueueRoute,
    r#type: acltdtQueueRouteParamType,
    len: usize,
    paramRetSize: Out<usize>,
    #[count(len)] param: OutArray<Void<u8>>,
) -> Reply {
    let route = ROUTES.get(qRoute)?;
    let value = match r#type {
        Parameter::ACL_TDT_QUEUE_ROUTE_SRC_UINT32 => route.from,
        Parameter::ACL_TDT_QUEUE_ROUTE_DST_UINT32 => route.to,
        Parameter::ACL_TDT_QUEUE_ROUTE_STATUS_INT32 => route.is_bound.into(),
        other => return Err(invalid(format!("type is {}, not 0 to 2", other.0))),
    };
    store_value(&value.to_ne_bytes(), param, paramRetSize)
}

/// Makes an empty list of routes.
#[entry(acl_tdt_queue)]
pub fn acltdtCreateQueueRouteList() -> *mut acltdtQueueRouteList {
    LISTS.insert(Vec::new())
}

/// Destroys the list.
#[entry(acl_tdt_queue)]
pub fn acltdtDestroyQueueRouteList(routeList: *const acltdtQueueRouteList) -> Reply {
    LISTS.remove(routeList).map(drop)
}

/// Adds a copy of the route.
#[entry(acl_tdt_queue)]
pub fn acltdtAddQueueRoute(routeList: *mut acltdtQueueRouteList, qRoute: *const acltdtQueueRoute) -> Reply {
    let route = ROUTES.get(qRoute)?;
    LISTS.with(routeList, |list| list.push(route))
}

/// Copies the route at `index` into `qRoute`.
#[entry(acl_tdt_queue)]
pub fn acltdtGetQueueRoute(
    routeList: *const acltdtQueueRouteList,
    index: usize,
    qRoute: *mut acltdtQueueRoute,
) -> Reply {
    let listed = LISTS.with(routeList, |list| list.get(index).copied())?;
    let listed = listed.ok_or_else(|| invalid(format!("the list has no route {index}")))?;
    ROUTES.with(qRoute, |route| *route = listed)
}

/// The number of routes, or 0.
#[entry(acl_tdt_queue)]
pub fn acltdtGetQueueRouteNum(routeList: *const acltdtQueueRouteList) -> Reply<usize> {
    LISTS.with(routeList, |list| list.len())
}

/// Tries `change` on each route, notes which are bound afterwards, and gives the first failure.
fn change_all(list: *mut acltdtQueueRouteList, change: fn(&mut Broker, u32, u32) -> Reply) -> Reply {
    let try_all = |list: &mut Vec<Route>, broker: &mut Broker| {
        let mut outcome = Ok(());
        for route in list {
            outcome = outcome.and(change(broker, route.from, route.to));
            route.is_bound = broker.routes.contains(&(route.from, route.to));
        }
        outcome
    };
    LISTS.with(list, |list| with_broker(|broker| try_all(list, broker)))?
}

/// Binds each route that closes no circle. The list then says which are bound.
#[entry(acl_tdt_queue)]
pub fn acltdtBindQueueRoutes(qRouteList: *mut acltdtQueueRouteList) -> Reply {
    change_all(qRouteList, Broker::bind)
}

/// Undoes `acltdtBindQueueRoutes`.
#[entry(acl_tdt_queue)]
pub fn acltdtUnbindQueueRoutes(qRouteList: *mut acltdtQueueRouteList) -> Reply {
    change_all(qRouteList, |broker, from, to| {
        broker.routes.remove(&(from, to));
        Ok(())
    })
}

/// Makes a query, which needs a mode and the queues that it names.
#[entry(acl_tdt_queue)]
pub fn acltdtCreateQueueRouteQueryInfo() -> *mut acltdtQueueRouteQueryInfo {
    QUERIES.insert([None; 3])
}

/// Destroys the query.
#[entry(acl_tdt_queue)]
pub fn acltdtDestroyQueueRouteQueryInfo(info: *const acltdtQueueRouteQueryInfo) -> Reply {
    QUERIES.remove(info).map(drop)
}

/// Sets the query's mode, source or destination, of 32 bits each.
#[entry(acl_tdt_queue)]
pub fn acltdtSetQueueRouteQueryInfo(
    param: *mut acltdtQueueRouteQueryInfo,
    r#type: acltdtQueueRouteQueryInfoParamType,
    len: usize,
    #[count(len)] value: InArray<Void<u8>>,
) -> Reply {
    let is_known = (0..=QueryParameter::ACL_TDT_QUEUE_ROUTE_QUERY_DST_ID_UINT32.0).contains(&r#type.0);
    ensure!(is_known, invalid, "type is {}, not 0 to 2", r#type.0);
    let value = u32::from_ne_bytes(read_value(value)?);
    QUERIES.with(param, |query| query[r#type.0 as usize] = Some(value))
}

/// Fills the list with the bound routes that the query picks.
#[entry(acl_tdt_queue)]
pub fn acltdtQueryQueueRoutes(
    queryInfo: *const acltdtQueueRouteQueryInfo,
    qRouteList: *mut acltdtQueueRouteList,
) -> Reply {
    let [mode, source, target] = QUERIES.get(queryInfo)?;
    let wanted = match (mode.map(|mode| Mode(mode as _)), source, target) {
        (Some(Mode::ACL_TDT_QUEUE_ROUTE_QUERY_SRC), Some(_), _) => Some((source, None)),
        (Some(Mode::ACL_TDT_QUEUE_ROUTE_QUERY_DST), _, Some(_)) => Some((None, target)),
        (Some(Mode::ACL_TDT_QUEUE_ROUTE_QUERY_SRC_AND_DST), Some(_), Some(_)) => Some((source, target)),
        (Some(Mode::ACL_TDT_QUEUE_ROUTE_QUERY_ABNORMAL), ..) => None,
        _ => return Err(invalid("the query lacks a known mode, or a queue that its mode needs")),
    };
    let fits = |&&(from, to): &&(u32, u32)| {
        wanted.is_some_and(|(source, target)| source.unwrap_or(from) == from && target.unwrap_or(to) == to)
    };
    let bound = |&(from, to): &(u32, u32)| Route { from, to, is_bound: true };
    let found = with_broker(|broker| Ok(broker.routes.iter().filter(fits).map(bound).collect()))?;
    LISTS.with(qRouteList, |list| *list = found)
}
