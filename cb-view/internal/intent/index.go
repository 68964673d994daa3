package intent

// Index indexes the project with this id afresh.
type Index string

// ShowIndexLog opens a tab on what a project's tools printed.
type ShowIndexLog struct {
	Project string
	Base    bool
}

// ChooseVersion asks for the toolchain version of the project with this id.
type ChooseVersion string

// SetVersion keeps the user's choice of one. An empty Version takes the choice back.
type SetVersion struct{ Project, Version string }

// Describe shows a name's signature and documentation beside the cursor.
type Describe struct{ Title, Text string }

// OfferLookups opens a menu of what can be asked about the name at the cursor.
type OfferLookups struct{}

func (Index) intent()         {}
func (ShowIndexLog) intent()  {}
func (ChooseVersion) intent() {}
func (SetVersion) intent()    {}
func (Describe) intent()      {}
func (OfferLookups) intent()  {}
