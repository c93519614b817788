"""The ways in which the service refuses. Each message is for the user, and holds no data."""


class ServiceError(Exception):
    """A refusal whose message names the cause and the way out."""


class NotFoundError(ServiceError):
    """There is no such thing, or it is another client's."""


class ConflictError(ServiceError):
    """The request does not fit the present state of what it names."""


class QuotaError(ServiceError):
    """The client has as much work or data here as it may."""


class UnavailableError(ServiceError):
    """The store cannot be used for now. Trying again later is safe."""
