package pentimento

// Version is the version of this library, and of the results that it makes.
const Version = "0.2.0"
