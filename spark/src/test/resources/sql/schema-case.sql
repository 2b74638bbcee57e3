-- The second table reads the files of the first. Names match without case, INT widens, and the absent column is NULL.
CREATE TABLE written (TicketNo INT, Seat STRUCT<RowNo: INT, Side: STRING>) USING parquet;
INSERT INTO written VALUES (41, named_struct('RowNo', 3, 'Side', 'left')), (42, named_struct('RowNo', 9, 'Side', 'right'));
INSERT INTO written VALUES (43, NULL);
CREATE TABLE renamed (seat STRUCT<side: STRING, rowno: INT>, absent STRING, ticketno BIGINT) USING parquet LOCATION 'written';
SELECT ticketno, seat.side, seat.rowno, absent FROM renamed WHERE ticketno > 41;
-- counts: rowGroupsPruned
SELECT ticketno FROM renamed WHERE seat.rowno > 5;
