package plan

import (
	"bellows.dev/bellows/engine/orc"
	pb "bellows.dev/bellows/proto"
)

// orcOptions returns nil for a scan of Parquet.
func (b *builder) orcOptions(scan *pb.OrcScan) (options *orc.Options, err error) {
	if scan == nil {
		return nil, nil
	}
	options = &orc.Options{Places: placesOf(scan.Places), TableColumns: int(scan.TableColumns), ByPlace: scan.ByPlace}
	for _, timestamp := range scan.Timestamps {
		options.Timestamps = append(options.Timestamps, orc.Timestamp{Path: placesOf(timestamp.Path), HasZone: timestamp.HasZone})
	}
	options.Calendar = &orc.Calendar{
		LocalName: scan.LocalZoneName, Spark: b.task.Spark,
		ZoneCall: int(scan.ZoneCall), TimestampCall: int(scan.TimestampCall), DateCall: int(scan.DateCall),
	}
	if len(scan.LocalZone) > 0 {
		options.Calendar.Local, err = orc.DecodeZone(scan.LocalZone)
	}
	return options, err
}

func placesOf(encoded []int32) (places []int) {
	for _, place := range encoded {
		places = append(places, int(place))
	}
	return places
}
