#pragma once

// Declares every public class, for headers that only name them. It includes nothing.

namespace lodkit {

// Handles.
template <class Tag>
struct BasicHandle;
/// An object in a Tracker or a Budget.
using Handle = BasicHandle<struct ObjectTag>;
/// A light or a probe in a Fader.
using FaderHandle = BasicHandle<struct FaderTag>;
/// An object in a Residency.
using ResidencyHandle = BasicHandle<struct ResidencyTag>;
/// An object in a Scene.
using SceneHandle = BasicHandle<struct SceneTag>;
/// A policy in a Tracker, a Budget or a Fader.
using PolicyId = BasicHandle<struct PolicyTag>;
/// A set of meshes, one for each level, that any number of objects share.
using ModelId = BasicHandle<struct ModelTag>;
/// A body in a Catalogue.
using BodyId = BasicHandle<struct BodyTag>;
/// An observer in an Interest.
using ObserverId = BasicHandle<struct ObserverTag>;
/// A world, a client and an area in a StreamServer.
using WorldId = BasicHandle<struct WorldTag>;
using ClientId = BasicHandle<struct ClientTag>;
using AreaId = BasicHandle<struct AreaTag>;

// The vocabulary.
class Allocator;
class Angle;
struct Counters;
struct Error;
class Executor;
class Job;
class Lens;
struct RunOptions;
template <class V>
struct Instance;
template <class Entity, class ObjectHandle = Handle>
struct LevelChange;
template <class T>
class ListsResult;
template <class Scalar>
struct Point;
template <class T = void>
class Result;
template <class V>
struct View;
template <class V>
struct vector_traits;

// Selection.
struct Extent;
class Policy;
class RangeLod;
struct RangeOptions;
class ScreenLod;
struct ScreenOptions;
struct SwitchFlags;
class SwitchNode;
struct SwitchOptions;
struct SwitchStep;
template <class V, class Entity>
class Tracker;
struct Explanation;

// LODFI.
struct Lodfi;
struct LodfiContext;
class LodfiFaults;
class LodfiIndex;
struct LodfiObject;
struct LodfiRole;
class LodfiRoll;

// Effects.
class CrossFade;
class Fade;
template <class V, class Entity>
class Fader;
class InstanceCountLod;
struct InstanceCountOptions;
struct LightFade;
class LightLod;
struct LightOptions;
struct LightStrength;
struct Multipliers;
class ObjectLod;
struct ObjectOptions;
struct ObjectState;
struct Probe;
struct ProbeBlend;
class ProbeLod;
struct ProbeOptions;
class Tick;

// Limits.
struct AssetRequest;
template <class V, class Entity>
class Budget;
struct BudgetOptions;
class DetailController;
struct DetailOptions;
template <class Entity>
class Residency;
struct ResidencyOptions;

// The world hierarchy.
struct Content;
struct ContentFlags;
template <class Entity>
class EntityRange;
struct MapFault;
struct MapHeader;
template <class V>
class MapStreamer;
class MapValidator;
template <class V, class Entity>
struct Placement;
struct PlacementId;
template <class V>
struct StreamedMap;
struct StreamOptions;
template <class V, class Entity>
class World;
template <class Entity>
struct WorldDelta;
template <class Entity>
class WorldFader;
template <class Entity>
struct WorldItem;
struct WorldOptions;
class WorldResidency;

// Tiles and cells.
struct Cell;  // NOLINT(bugprone-forward-declaration-namespace): other libraries have one too.
struct CellDelta;
struct CellOptions;
template <class V>
class CellTree;
template <class V>
struct OrientedBox;
struct Seams;
template <class V, class Entity>
struct Tile;
template <class V>
struct TileBound;
struct TileOptions;
template <class V, class Entity>
class TileTree;

// Bubbles and proximity.
struct Body;
template <class Entity>
class BodyList;
class Bubble;
class BubbleDelta;
struct BubbleOptions;
struct BubbleSettings;
template <class Entity>
class Catalogue;
struct Cube;
struct CubeBox;
struct CubeChange;
class CubeRange;
class Observer;  // NOLINT(bugprone-forward-declaration-namespace): other libraries have one too.
template <class Entity>
class Visitor;

// The whole frame.
class Frustum;
struct Plane;  // NOLINT(bugprone-forward-declaration-namespace): other libraries have one too.
template <class V, class Entity>
class Scene;
template <class Entity>
class SceneFrame;
template <class V, class Entity>
class SceneFeed;
template <class V>
struct SceneItem;
struct SceneOptions;
struct Pass;
class OcclusionTest;

// Serving.
struct CubeJob;
class Encoder;
class Interest;
class Mirror;
struct MirrorOptions;
struct Received;
struct ReceivedBody;
struct ReceivedCube;
struct Refusal;
class SendBatch;
class SendQueue;
struct RecordOptions;
struct Served;
struct ServerOptions;
struct ServerWork;
template <class Entity = unsigned long long>
class StreamServer;

}  // namespace lodkit
